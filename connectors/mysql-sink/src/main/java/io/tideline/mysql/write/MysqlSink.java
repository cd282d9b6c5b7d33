package io.tideline.mysql.write;

import io.tideline.codec.catalog.ReloadRule;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.destination.Confirmation;
import io.tideline.core.destination.DestinationSink;
import io.tideline.core.destination.Feed;
import io.tideline.mysql.config.MysqlSettings;
import io.tideline.mysql.rows.Backfills;
import java.io.Serializable;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;

/** A class of its own, since the command line loads the destination without Flink's runtime. */
public record MysqlSink(String name, Feed feed, MysqlSettings settings)
    implements DestinationSink, Serializable {
  @Override
  public ReloadRule reloadRule() {
    return new Backfills(settings);
  }

  @Override
  public void attach(DataStream<ChangeBatch> batches, Coordinator coordinator) {
    coordinator.listenTo(
        DataStreamUtils.reinterpretAsKeyedStream(batches, ChangeBatch::key, Types.STRING)
            .transform(name, Confirmation.TYPE, new MysqlOperator(feed, settings))
            .uid("tideline-mysql"),
        report -> report,
        () -> new MysqlControl(feed, settings));
  }
}
