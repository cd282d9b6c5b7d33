package io.tideline.codec.catalog;

import io.tideline.codec.filter.Routing;
import io.tideline.codec.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds two tables that routing gives one name, whose rows would then be mixed. */
final class NameClaims {
  private final Routing routing;
  private final Map<String, TableName> holders = new HashMap<>();
  private @Nullable String conflict;

  NameClaims(Routing routing) {
    this.routing = routing;
  }

  void add(TableName source) {
    TableName target = routing.targetOf(source);
    TableName holder = holders.putIfAbsent(target.key(), source);
    if (holder != null && conflict == null) {
      List<String> both = Stream.of(holder.quoted(), source.quoted()).sorted().toList();
      conflict =
          "%s and %s would both be sent as %s. Give one of them another target-schema or target-table, or leave it out of filter.rules."
              .formatted(both.get(0), both.get(1), target.quoted());
    }
  }

  /** With the way on; null if there is none. */
  @Nullable String conflict() {
    return conflict;
  }
}
