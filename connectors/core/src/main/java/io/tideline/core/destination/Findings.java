package io.tideline.core.destination;

import java.util.ArrayList;
import java.util.List;

/** Gathers the results of a dry run. The text of a warning or an error names the next step. */
public final class Findings {
  private final List<Finding> all = new ArrayList<>();

  public void ok(String subject, String text) {
    all.add(new Finding(Finding.Level.OK, subject, text));
  }

  public void warning(String subject, String text) {
    all.add(new Finding(Finding.Level.WARNING, subject, text));
  }

  public void error(String subject, String text) {
    all.add(new Finding(Finding.Level.ERROR, subject, text));
  }

  public List<Finding> list() {
    return List.copyOf(all);
  }
}
