# Settings for a standalone Flink 2.2 cluster that runs feeds. Merge them into the distribution's
# conf/config.yaml, keeping its env.java.opts.all, and replace the bucket and the host names.
# The job itself sets the checkpoint mode and interval, the state backend and the restart strategy's type.

jobmanager.memory.process.size: 3g
taskmanager.memory.process.size: 4g
taskmanager.numberOfTaskSlots: 2

# Every feed loads its own classes. This is room for 45 feeds, and for 16 on each TaskManager.
jobmanager.memory.jvm-metaspace.size: 1g
taskmanager.memory.jvm-metaspace.size: 512m

# In seconds. A TaskManager keeps an ended job's copy of the jar for one to two times this long.
blob.service.cleanup.interval: 300

# A feed's keyed state is a position and a schema for each table, so it needs little.
taskmanager.memory.managed.size: 256m

# The event store's own RocksDB takes about 64 MB in each slot, and gRPC buffers the rest.
taskmanager.memory.task.off-heap.size: 512m

# Event stores spill here. Give it event-store-disk for each slot, and room for Flink's own files.
io.tmp.dirs: /var/lib/flink/tmp

execution.checkpointing.dir: s3://BUCKET/tideline/checkpoints
execution.checkpointing.savepoint-dir: s3://BUCKET/tideline/savepoints

# Without this, a feed ends with its JobManager and has to be resumed by hand.
high-availability.type: zookeeper
high-availability.zookeeper.quorum: zk1:2181,zk2:2181,zk3:2181
high-availability.cluster-id: tideline
high-availability.storageDir: s3://BUCKET/tideline/ha

# Notice a dead TaskManager before the restart, which would otherwise go to its slots and fail.
heartbeat.interval: 1s
heartbeat.timeout: 20s
restart-strategy.exponential-delay.initial-backoff: 3s

# How old the figures of tideline query and the web UI may be.
metrics.fetcher.update-interval: 2s

# In milliseconds. A TaskManager that dies while Flink fetches its metrics freezes those of the web
# UI and of tideline query for this long.
web.timeout: 60000

metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
metrics.reporter.prom.port: 9249-9259
