package io.tideline.source.reader;

import io.tideline.source.split.Shard;
import io.tideline.tikv.KeyRange;
import io.tideline.tikv.feed.CommittedWrite;
import io.tideline.tikv.feed.FeedListener;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Gives the {@link Shard}s of a range one subscription between them. Each shard opens and closes
 * its pull as any name does, so one that joins makes TiKV scan again from the lowest position among
 * them. Thread-safe.
 */
final class SharedPulls {
  private record Subject(String range, long physicalId) {}

  private record Shared(List<Member> members, Puller.Pull pull) {}

  private final Puller source;
  private final Map<Subject, Shared> open = new HashMap<>();

  SharedPulls(Puller source) {
    this.source = source;
  }

  Puller pullerOf(String name) {
    Shard shard = Shard.of(name);
    if (shard == null) {
      return source;
    }
    return new Puller() {
      @Override
      public Puller.Pull pull(long physicalId, KeyRange keys, long startTs, FeedListener listener) {
        Subject subject = new Subject(shard.range(), physicalId);
        Member member = new Member(shard.index(), startTs, listener);
        join(subject, keys, shard.count(), member);
        return new Puller.Pull(() -> leave(subject, member), () -> holderOf(subject));
      }

      @Override
      public boolean keepsUpdatesWhole() {
        return source.keepsUpdatesWhole();
      }
    };
  }

  private synchronized void join(Subject subject, KeyRange keys, int shards, Member joining) {
    List<Member> members = new ArrayList<>(List.of(joining));
    Shared former = open.get(subject);
    if (former != null) {
      former.pull.close().run();
      former.members.stream().filter(member -> !member.left).forEach(members::add);
    }
    long from = members.stream().mapToLong(member -> member.resolvedTs).min().orElseThrow();
    open.put(
        subject,
        new Shared(
            members, source.pull(subject.physicalId, keys, from, new Dealer(members, shards))));
  }

  private synchronized void leave(Subject subject, Member leaving) {
    leaving.left = true;
    Shared shared = open.get(subject);
    if (shared != null && shared.members.stream().allMatch(member -> member.left)) {
      open.remove(subject);
      shared.pull.close().run();
    }
  }

  private synchronized String holderOf(Subject subject) {
    Shared shared = open.get(subject);
    return (shared == null ? Puller.Pull.NOTHING : shared.pull).holder().get();
  }

  private static final class Member {
    final int shard;
    final FeedListener listener;

    /** It has had every commit up to here. */
    volatile long resolvedTs;

    volatile boolean left;

    Member(int shard, long startTs, FeedListener listener) {
      this.shard = shard;
      this.listener = listener;
      resolvedTs = startTs;
    }
  }

  /** Runs on the feed's event thread, as does the one that it replaces. */
  private record Dealer(List<Member> members, int shards) implements FeedListener {
    @Override
    public void onWrites(List<CommittedWrite> writes) {
      List<List<CommittedWrite>> byShard =
          Stream.<List<CommittedWrite>>generate(ArrayList::new).limit(shards).toList();
      writes.forEach(write -> byShard.get(Shard.indexOf(write.key(), shards)).add(write));
      for (Member member : members) {
        long resolvedTs = member.resolvedTs;
        List<CommittedWrite> fresh =
            byShard.get(member.shard).stream()
                .filter(write -> write.commitTs() > resolvedTs)
                .toList();
        if (!member.left && !fresh.isEmpty()) {
          member.listener.onWrites(fresh);
        }
      }
    }

    @Override
    public void onResolved(long ts) {
      for (Member member : members) {
        if (!member.left && ts > member.resolvedTs) {
          member.resolvedTs = ts;
          member.listener.onResolved(ts);
        }
      }
    }
  }
}
