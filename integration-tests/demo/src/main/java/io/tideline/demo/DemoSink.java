package io.tideline.demo;

import io.tideline.harness.validate.Scope;
import io.tideline.harness.validate.Verdict;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Where the demo's feed writes, and how the demo looks at what has arrived. Thread-safe. */
interface DemoSink {
  /** As in {@code Kafka}. */
  String name();

  /** A line of the demo's heading. */
  String address();

  Path jobJar();

  String sinkUri();

  /** Lines for the top of the config file. */
  String config();

  /** Up to which all has arrived. */
  long deliveredTs();

  /** For a line of progress, as in {@code in Kafka 120}. */
  String amount();

  /** A few lines that show what has arrived. */
  List<String> samples() throws IOException;

  /** Says on the screen what it compares. */
  Verdict judge(Scope scope, Screen screen) throws IOException;
}
