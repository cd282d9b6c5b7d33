# Settings for a standalone Flink 2.2 cluster that runs feeds. Merge them into the distribution's
# conf/config.yaml, keeping its env.java.opts.all, and replace the bucket and the host names.
# The job itself sets the checkpoint mode and interval, the state backend and the restart strategy.

jobmanager.memory.process.size: 2g
taskmanager.memory.process.size: 4g
taskmanager.numberOfTaskSlots: 2

# A feed's keyed state is a position and a schema for each table, so it needs little.
taskmanager.memory.managed.size: 256m

# The event store's own RocksDB takes about 64 MB in each slot, and gRPC buffers the rest.
taskmanager.memory.task.off-heap.size: 512m

# Event stores spill here. Give it 2.5 times event-store-disk for each slot.
io.tmp.dirs: /var/lib/flink/tmp

execution.checkpointing.dir: s3://BUCKET/tideline/checkpoints
execution.checkpointing.savepoint-dir: s3://BUCKET/tideline/savepoints

# Without this, a feed ends with its JobManager and has to be resumed by hand.
high-availability.type: zookeeper
high-availability.zookeeper.quorum: zk1:2181,zk2:2181,zk3:2181
high-availability.cluster-id: tideline
high-availability.storageDir: s3://BUCKET/tideline/ha

# In milliseconds. A TaskManager that dies while Flink fetches its metrics freezes those of the web
# UI and of tideline query for this long.
web.timeout: 60000

metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
metrics.reporter.prom.port: 9249-9259
