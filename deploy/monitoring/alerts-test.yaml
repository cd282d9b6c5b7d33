# promtool test rules deploy/monitoring/alerts-test.yaml
rule_files:
  - alerts.yaml
evaluation_interval: 1m
tests:
  - name: one feed of two vanishes, and then the other
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_checkpointTs{job_name="Tideline_a"}
        values: 1+1x10
      - series: flink_taskmanager_job_task_operator_restorableUntilMillis{job_name="Tideline_a"}
        values: 18000000+0x10
      - series: flink_taskmanager_job_task_operator_checkpointTs{job_name="Tideline_b"}
        values: 1+1x200
      - series: flink_taskmanager_job_task_operator_checkpointLagMillis{job_name="Tideline_b"}
        values: 9000+0x100
      # Zero until the feed has first stored its safe point.
      - series: flink_taskmanager_job_task_operator_restorableUntilMillis{job_name="Tideline_b"}
        values: 0+0x10 86400000+60000x190
    promql_expr_test:
      - expr: ALERTS
        eval_time: 10m
        exp_samples: []
      - expr: count by (alertname, job_name) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="TidelineFeedGone", job_name="Tideline_a"}', value: 1 }
      - expr: count by (alertname, job_name) (ALERTS{alertstate="firing"})
        eval_time: 120m
        exp_samples:
          - { labels: '{alertname="TidelineFeedGone", job_name="Tideline_a"}', value: 1 }
          - { labels: '{alertname="TidelineSoonUnrestorable", job_name="Tideline_a"}', value: 1 }
          - { labels: '{alertname="TidelineNoMetrics"}', value: 1 }

  - name: a feed in trouble
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_checkpointLagMillis{job_name="Tideline_a"}
        values: 0+60000x30
      - series: flink_taskmanager_job_task_operator_safePointAgeMillis{job_name="Tideline_a"}
        values: 14000000+60000x30
      - series: flink_taskmanager_job_task_operator_state{job_name="Tideline_a"}
        values: 1+0x30
      - series: flink_taskmanager_job_task_operator_kind_errors{job_name="Tideline_a", kind="store"}
        values: 0+30x30
      - series: flink_jobmanager_job_numRestarts{job_name="Tideline_a"}
        values: 0+1x30
      - series: flink_jobmanager_job_numRestarts{job_name="Another_job"}
        values: 0+1x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{alertname="TidelineLag"}', value: 1 }
          - { labels: '{alertname="TidelineHoldsGcBack"}', value: 1 }
          - { labels: '{alertname="TidelineWarningState"}', value: 1 }
          - { labels: '{alertname="TidelineStoreUnreachable"}', value: 1 }
          - { labels: '{alertname="TidelineRestarting"}', value: 1 }

  - name: a long load is no lag, unless it stands
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_checkpointLagMillis{job_name="Tideline_a"}
        values: 0+60000x60
      - series: flink_taskmanager_job_task_operator_loadingTables{job_name="Tideline_a"}
        values: 2+0x60
      - series: flink_taskmanager_job_task_operator_snapshotRows{job_name="Tideline_a"}
        values: 0+1000x30 30000+0x29
    promql_expr_test:
      - expr: ALERTS
        eval_time: 30m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples:
          - { labels: '{alertname="TidelineLoadStands"}', value: 1 }

  - name: a removed feed raises nothing, a stopped one does, and so does one whose safe point ran out
    interval: 1m
    input_series:
      - series: tideline_feeds
        values: 3+0x10 2+0x30 1+0x80
      - series: flink_taskmanager_job_task_operator_checkpointTs{job_name="Tideline_removed"}
        values: 1+1x10
      - series: flink_taskmanager_job_task_operator_restorableUntilMillis{job_name="Tideline_removed"}
        values: 6000000+0x10
      - series: tideline_restorable_seconds{job_name="Tideline_removed"}
        values: 6000-60x10 stale
      - series: flink_taskmanager_job_task_operator_checkpointTs{job_name="Tideline_stopped"}
        values: 1+1x10
      - series: tideline_restorable_seconds{job_name="Tideline_stopped"}
        values: 86400-60x120
      - series: flink_taskmanager_job_task_operator_checkpointTs{job_name="Tideline_lapsed"}
        values: 1+1x10
      - series: tideline_restorable_seconds{job_name="Tideline_lapsed"}
        values: 2400-60x40 stale
    promql_expr_test:
      - expr: count by (alertname, job_name) (ALERTS{alertstate="firing", job_name!=""})
        eval_time: 100m
        exp_samples:
          - { labels: '{alertname="TidelineFeedGone", job_name="Tideline_stopped"}', value: 1 }
          - { labels: '{alertname="TidelineFeedGone", job_name="Tideline_lapsed"}', value: 1 }

  - name: the last feed is removed
    interval: 1m
    input_series:
      - series: tideline_feeds
        values: 1+0x10 0+0x60
      - series: flink_taskmanager_job_task_operator_checkpointTs{job_name="Tideline_a"}
        values: 1+1x10
      - series: tideline_restorable_seconds{job_name="Tideline_a"}
        values: 86400+0x10 stale
    promql_expr_test:
      - expr: ALERTS
        eval_time: 60m
        exp_samples: []
