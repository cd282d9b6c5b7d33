# One feed under the Flink Kubernetes Operator, 1.13 or later. Replace the bucket and the addresses.
apiVersion: v1
kind: ConfigMap
metadata:
  name: tideline-shop
data:
  feed.toml: |
    [filter]
    rules = ["shop.*"]
---
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: tideline-shop
spec:
  image: tideline:0.1.0
  flinkVersion: v2_2
  serviceAccount: flink
  flinkConfiguration:
    taskmanager.numberOfTaskSlots: "2"
    taskmanager.memory.managed.size: 256m
    taskmanager.memory.task.off-heap.size: 512m
    io.tmp.dirs: /spill
    # Consumers see rows this often. For last-state, the operator would fill in 5 minutes.
    execution.checkpointing.interval: 5s
    execution.checkpointing.dir: s3://BUCKET/tideline/shop/checkpoints
    execution.checkpointing.savepoint-dir: s3://BUCKET/tideline/shop/savepoints
    high-availability.type: kubernetes
    high-availability.storageDir: s3://BUCKET/tideline/shop/ha
    heartbeat.interval: 1s
    heartbeat.timeout: 20s
    restart-strategy.exponential-delay.initial-backoff: 3s
    metrics.fetcher.update-interval: 2s
    web.timeout: "60000"
    metrics.reporter.prom.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
    metrics.reporter.prom.port: "9249"
  jobManager:
    replicas: 2
    resource:
      cpu: 1
      memory: 2g
  taskManager:
    resource:
      cpu: 2
      memory: 4g
  podTemplate:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9249"
    spec:
      securityContext:
        # The image's flink user.
        runAsUser: 9999
        fsGroup: 9999
      containers:
        - name: flink-main-container
          ports:
            - name: metrics
              containerPort: 9249
          volumeMounts:
            - name: spill
              mountPath: /spill
            - name: config
              mountPath: /etc/tideline/config
            # Without subPath, so that a renewed secret reaches the running pods.
            - name: tidb-tls
              mountPath: /etc/tideline/tls
              readOnly: true
      volumes:
        # event-store-disk for each slot, and room for Flink's own files.
        - name: spill
          emptyDir:
            sizeLimit: 50Gi
        - name: config
          configMap:
            name: tideline-shop
        - name: tidb-tls
          secret:
            secretName: tidb-client-tls
            defaultMode: 0440
  job:
    jarURI: local:///opt/tideline/lib/tideline.jar
    parallelism: 2
    # Never stateless: that is a new start, which would skip or repeat changes.
    upgradeMode: last-state
    args:
      - --changefeed-id=shop
      - --startup=initial
      - --pd=tidb-pd:2379
      - --ca=/etc/tideline/tls/ca.crt
      - --cert=/etc/tideline/tls/tls.crt
      - --key=/etc/tideline/tls/tls.key
      - --sink-uri=kafka://kafka:9092/shop?protocol=canal-json
      - --config=/etc/tideline/config/feed.toml
