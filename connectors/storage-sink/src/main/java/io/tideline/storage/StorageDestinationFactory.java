package io.tideline.storage;

import io.tideline.core.destination.Destination;
import io.tideline.core.destination.DestinationFactory;
import io.tideline.core.destination.SinkConfig;
import io.tideline.storage.config.Parameter;
import io.tideline.storage.config.StorageSettings;
import io.tideline.storage.config.StorageUri;
import java.util.List;

/** {@code s3://}, {@code gcs://}, {@code azure://} and {@code file://}, in TiCDC's spellings. */
public final class StorageDestinationFactory implements DestinationFactory {
  @Override
  public List<String> schemes() {
    return List.of("s3", "gcs", "gs", "azure", "azblob", "file");
  }

  @Override
  public List<String> keys() {
    return Parameter.SECTIONS;
  }

  /** Also the keys outside its own sections, which it shares with other destinations. */
  @Override
  public boolean reads(String key) {
    return DestinationFactory.super.reads(key) || Parameter.ofKey(key) != null;
  }

  @Override
  public String withoutSecrets(String sinkUri) {
    return StorageUri.withoutSecrets(sinkUri);
  }

  @Override
  public Destination configure(String sinkUri, SinkConfig config) {
    return new StorageDestination(StorageSettings.parse(sinkUri, config));
  }
}
