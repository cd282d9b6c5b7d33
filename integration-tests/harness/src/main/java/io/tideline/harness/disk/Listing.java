package io.tideline.harness.disk;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Lists a tree in which files come and go, cheaply enough to do so several times a second. */
public final class Listing {
  private final File root;
  private final Set<String> knownFiles = new HashSet<>();

  public Listing(Path root) {
    this.root = root.toFile();
  }

  /** The paths of the files below the root, relative to it and in no order. */
  public List<String> files() {
    List<String> found = new ArrayList<>();
    collect("", found);
    return found;
  }

  private void collect(String directory, List<String> found) {
    for (String name :
        Objects.requireNonNullElse(new File(root, directory).list(), new String[0])) {
      String path = directory + name;
      if (knownFiles.contains(path) || new File(root, path).isFile()) {
        knownFiles.add(path);
        found.add(path);
      } else {
        collect(path + "/", found);
      }
    }
  }
}
