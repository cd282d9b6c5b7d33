package io.tideline.e2e.recording;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** For each question, the answers that it got in turn, each a list of messages. Thread-safe. */
public final class Tape {
  private final SortedMap<String, List<List<ByteString>>> answers = new TreeMap<>();
  private final Map<String, Integer> timesAsked = new HashMap<>();

  /** Returns the list to add the new answer's messages to. */
  synchronized List<ByteString> record(String question) {
    List<ByteString> answer = new CopyOnWriteArrayList<>();
    answers.computeIfAbsent(question, unused -> new ArrayList<>()).add(answer);
    return answer;
  }

  synchronized boolean has(String question) {
    return answers.containsKey(question);
  }

  /** The next answer, and the last one again when they have run out. */
  synchronized List<ByteString> play(String question) {
    List<List<ByteString>> all = answers.getOrDefault(question, List.of(List.of()));
    return all.get(Math.min(timesAsked.merge(question, 1, Integer::sum), all.size()) - 1);
  }

  /** Without the repeats at the end that {@link #play} makes up for. */
  synchronized SortedMap<String, List<List<ByteString>>> contents() {
    SortedMap<String, List<List<ByteString>>> contents = new TreeMap<>();
    answers.forEach(
        (question, all) -> {
          int count = all.size();
          while (count > 1 && all.get(count - 1).equals(all.get(count - 2))) {
            count--;
          }
          contents.put(question, List.copyOf(all.subList(0, count)));
        });
    return contents;
  }
}
