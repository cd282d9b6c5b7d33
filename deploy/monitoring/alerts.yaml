# Prometheus rules. The label job_name is Tideline_ID, with hyphens as underscores.
groups:
  - name: tideline
    rules:
      # The feeds that have been seen, less those that were removed or have finished. Only
      # `tideline safepoints --serve` can tell those; while it is not scraped, all are here.
      # A safe point that has run out was not removed.
      - record: tideline:owed_feeds
        expr: |
          group by (job_name) (
            (last_over_time(flink_taskmanager_job_task_operator_checkpointTs[2d]) unless on () tideline_feeds)
              or tideline_restorable_seconds
              or last_over_time(tideline_restorable_seconds[2d]) < 300
          )

      - alert: TidelineNoMetrics
        expr: absent(flink_taskmanager_job_task_operator_checkpointLagMillis) unless on () max(tideline_feeds) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No feed reports metrics.
          description: No feed is running, or Prometheus does not scrape the TaskManagers.

      # A job that has failed, is paused or waits to restart has no metrics, so no other rule sees it.
      - alert: TidelineFeedGone
        expr: |
          max by (job_name) (last_over_time(flink_taskmanager_job_task_operator_checkpointTs[2d]))
            and on (job_name) tideline:owed_feeds
            unless max by (job_name) (flink_taskmanager_job_task_operator_checkpointTs)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job_name }} has stopped reporting."
          description: Run tideline query. Unless the feed was removed or has finished, resume it before gc-ttl runs out.

      - alert: TidelineLag
        expr: |
          max by (job_name) (flink_taskmanager_job_task_operator_checkpointLagMillis) / 1000 > 300
            unless max by (job_name) (flink_taskmanager_job_task_operator_loadingTables) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} is {{ $value | humanizeDuration }} behind."
          description: Run tideline query, which names the slowest tables and what holds them.

      # Each slice of a load holds the checkpoint still, so it is judged by its rows instead of by lag.
      - alert: TidelineLoadStands
        expr: |
          max by (job_name) (flink_taskmanager_job_task_operator_loadingTables) > 0
            unless sum by (job_name) (rate(flink_taskmanager_job_task_operator_snapshotRows[5m])) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} has stopped reading existing rows."
          description: Run tideline query. TiKV may be busy, or the destination may take no rows.

      - alert: TidelineWarningState
        expr: max by (job_name) (flink_taskmanager_job_task_operator_state) == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} has made no progress since its last problem."
          description: Run tideline query for the problem.

      - alert: TidelineRestarting
        expr: max by (job_name) (delta(flink_jobmanager_job_numRestarts{job_name=~"Tideline_.*"}[30m])) > 2
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} keeps restarting."
          description: The cause is on the Exceptions tab of Flink's web UI.

      - alert: TidelineHoldsGcBack
        expr: max by (job_name) (flink_taskmanager_job_task_operator_safePointAgeMillis) / 1000 > 4 * 3600
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} keeps {{ $value | humanizeDuration }} of old row versions in TiKV."
          description: They take disk and slow reads. Mend the feed's lag, or remove the feed.

      # By the last value seen, so that it also fires for a feed that no longer runs.
      - alert: TidelineSoonUnrestorable
        expr: |
          (max by (job_name) (last_over_time(flink_taskmanager_job_task_operator_restorableUntilMillis[2d])) > 0)
            / 1000 - time() < 4 * 3600
            and on (job_name) tideline:owed_feeds
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.job_name }} loses its hold on TiDB's GC within four hours, or has lost it."
          description: After that it cannot be resumed without a gap. Get it moving now.

      - alert: TidelineStoreUnreachable
        expr: sum by (job_name) (rate(flink_taskmanager_job_task_operator_kind_errors{kind="store"}[2m])) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.job_name }} keeps losing its connection to a TiKV store."
          description: The TaskManager's log names the store and the cause, a wrong certificate included.
