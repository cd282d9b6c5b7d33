package io.tideline.source.enumerator;

import io.tideline.codec.filter.TableSelection;
import io.tideline.source.request.Request;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Follows the {@link LiveSettings} as the global checkpoint passes requests. */
final class PlacedRequests {
  private final Deque<Request> ahead;
  private LiveSettings live;

  PlacedRequests(RequestDesk.Opening opening) {
    ahead = new ArrayDeque<>(opening.ahead());
    live = opening.live();
  }

  LiveSettings live() {
    return live;
  }

  void add(Request placed) {
    ahead.add(placed);
    live = live.knowing(placed);
  }

  void passUpTo(long globalCheckpoint) {
    while (!ahead.isEmpty() && ahead.getFirst().placedTs() <= globalCheckpoint) {
      live = live.passing(ahead.remove());
    }
  }

  /** What the feed captures at the global checkpoint, and after each later change of its filter. */
  List<TableSelection> selections(TableSelection given) {
    List<TableSelection> all = new ArrayList<>(List.of(given.withRules(live.rules())));
    for (Request request : ahead) {
      if (request.ask() instanceof Request.Filter filter) {
        all.add(given.withRules(filter.rules()));
      }
    }
    return all;
  }
}
