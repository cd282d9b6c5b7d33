package io.tideline.storage.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.core.destination.DestinationControl;
import io.tideline.core.destination.DestinationException;
import io.tideline.core.destination.Feed;
import io.tideline.storage.config.Location;
import io.tideline.storage.layout.Layout;
import io.tideline.storage.store.Deadline;
import io.tideline.storage.store.Outage;
import io.tideline.storage.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps the file {@code metadata} at the feed's checkpoint. */
public final class StorageControl implements DestinationControl {
  private static final Pattern CHECKPOINT =
      Pattern.compile("\"checkpoint-ts\"\\s*:\\s*(\\d{1,19})");
  private static final long UNREAD = -1;

  private final Feed feed;
  private final Location location;
  private long marked = UNREAD;

  public StorageControl(Feed feed, Location location) {
    this.feed = feed;
    this.location = location;
  }

  /** A loader takes the checkpoint for a whole copy, so there is none while a table lacks rows. */
  @Override
  public void mark(Cut cut) throws DestinationException {
    if (!(cut.isNew() || cut.last()) || cut.ts() <= marked || !cut.coverage().isWholeAt(cut.ts())) {
      return;
    }
    try {
      Store store = Store.open(location);
      new PrivateFiles(store, location, feed.id(), feed.epoch()).requireNewest();
      if (marked == UNREAD) {
        byte[] text = store.read(Layout.METADATA);
        Matcher stored = CHECKPOINT.matcher(text == null ? "" : new String(text, UTF_8));
        marked = stored.find() ? Long.parseUnsignedLong(stored.group(1)) : 0;
      }
      if (cut.ts() > marked) {
        store.put(Layout.METADATA, ("{\"checkpoint-ts\":" + cut.ts() + "}").getBytes(UTF_8));
        marked = cut.ts();
      }
    } catch (IOException e) {
      throw new DestinationException(Outage.describe(location, e), false);
    }
  }

  @Override
  public @Nullable String problem(Duration patience) throws InterruptedException {
    try {
      Deadline.within(patience, () -> Store.open(location).list(Store.PRIVATE));
      return null;
    } catch (IOException e) {
      return Outage.describe(location, e);
    }
  }
}
