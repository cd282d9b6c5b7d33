package io.tideline.storage.store;

import io.tideline.storage.config.Location;
import java.io.IOException;
import java.lang.reflect.Field;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.ServiceLoader;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.FileSystemFactory;
import org.apache.flink.core.fs.PluginFileSystemFactory;

/**
 * Finds the file system of a location. Flink has one for each bucket, set up from the cluster's
 * settings. A URI with an endpoint or keys of its own gets a second instance from the same plugin,
 * so that neither checkpoints nor other jobs ever use those.
 */
final class FileSystems {
  private record Key(URI bucket, Map<String, String> settings) {}

  private static final Map<Key, FileSystem> OWN = new HashMap<>();

  private FileSystems() {}

  /**
   * @param secrets the location's, revealed
   */
  static synchronized FileSystem of(Location location, Map<String, String> secrets)
      throws IOException {
    URI bucket = URI.create(location.scheme() + "://" + location.authority() + "/");
    if (!location.hasOwnAccess()) {
      return FileSystem.getUnguardedFileSystem(bucket);
    }
    Map<String, String> settings = new HashMap<>(location.settings());
    settings.putAll(secrets);
    Key key = new Key(bucket, settings);
    FileSystem files = OWN.get(key);
    if (files == null) {
      FileSystemFactory factory = newFactory(location.scheme());
      factory.configure(Configuration.fromMap(settings));
      files = factory.create(bucket);
      OWN.put(key, files);
    }
    return files;
  }

  /**
   * Flink's own factory for a scheme. Flink offers no way to it but its private registry. Loading
   * the plugin again would do without that, but would leak its classes with each job.
   */
  static FileSystemFactory registered(String scheme) throws IOException {
    // This fills the registry in a process that has not done so yet.
    FileSystem.getUnguardedFileSystem(URI.create("file:///"));
    try {
      Field registry = FileSystem.class.getDeclaredField("FS_FACTORIES");
      registry.setAccessible(true);
      if (((Map<?, ?>) registry.get(null)).get(scheme) instanceof FileSystemFactory factory) {
        return factory;
      }
      throw new MissingPluginException(scheme);
    } catch (ReflectiveOperationException e) {
      throw new IOException(
          "This version of Flink does not show its file systems. Report this with the version.", e);
    }
  }

  private static FileSystemFactory newFactory(String scheme) throws IOException {
    for (FileSystemFactory factory :
        ServiceLoader.load(FileSystemFactory.class, registered(scheme).getClassLoader())) {
      if (factory.getScheme().equals(scheme)) {
        return PluginFileSystemFactory.of(factory);
      }
    }
    throw new MissingPluginException(scheme);
  }
}
