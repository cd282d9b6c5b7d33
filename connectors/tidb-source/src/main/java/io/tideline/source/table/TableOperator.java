package io.tideline.source.table;

import io.tideline.core.RunListener;
import io.tideline.core.delivery.ChangeBatch;
import io.tideline.core.rules.TableRules;
import io.tideline.source.event.FeedEvent;
import io.tideline.source.event.FeedEventTypes;
import io.tideline.source.event.Progress;
import io.tideline.source.event.SnapshotBatch;
import io.tideline.source.event.TableBatch;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/**
 * Applies {@link Delivery} in the job. It is keyed by table name, and passes batches on undecoded.
 */
public final class TableOperator extends KeyedProcessFunction<String, FeedEvent, ChangeBatch> {
  public static final OutputTag<Progress> PROGRESS =
      new OutputTag<>("global-checkpoint", FeedEventTypes.PROGRESS);

  private static final long serialVersionUID = 1L;

  private final TableRules rules;
  private final RunListener listener;

  private transient KeyedDeliveryState state;
  private transient Delivery delivery;

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  public TableOperator(TableRules rules, RunListener listener) {
    this.rules = rules;
    this.listener = listener;
  }

  @Override
  public void open(OpenContext context) {
    state = new KeyedDeliveryState(getRuntimeContext());
    delivery = new Delivery(state, rules, getRuntimeContext().getMetricGroup());
  }

  @Override
  public void processElement(FeedEvent event, Context context, Collector<ChangeBatch> out)
      throws Exception {
    try {
      if (event instanceof TableBatch batch) {
        ChangeBatch delivered = delivery.deliver(batch);
        if (delivered != null) {
          out.collect(delivered);
        }
      } else if (event instanceof SnapshotBatch batch) {
        out.collect(delivery.deliver(batch));
      } else if (event instanceof Progress progress) {
        context.output(PROGRESS, progress);
      } else {
        state.clear();
        out.collect(ChangeBatch.endOf(event.key()));
      }
    } catch (Exception e) {
      // A destination's writer may be chained to this operator, so its failures pass here too.
      throw listener.noting(e);
    }
  }
}
