package io.tideline.demo;

import java.io.PrintStream;

/** The demo's output. Thread-safe. */
final class Screen {
  private final PrintStream out;
  private volatile boolean muted;

  Screen(PrintStream out) {
    this.out = out;
  }

  void say(String line) {
    if (!muted) {
      out.println(line);
    }
  }

  void announce(String step) {
    say("==> " + step);
  }

  void mute() {
    muted = true;
  }
}
