# Alert rules for Combline. Name this file under rule_files in prometheus.yml.
# A standby reports its source too, so the rules take the worst or the best of all processes.
groups:
  - name: combline
    rules:
      - alert: ComblineDown
        expr: absent(combline_healthy)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No Combline process answers.
          description: Start `combline run`, or check monitor.host and monitor.port.

      - alert: ComblineUnhealthy
        expr: combline_healthy == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The health check of {{ $labels.instance }} fails.
          description: Its /health and its status page give the reasons.

      - alert: ComblineSourceNotFollowed
        expr: max by (job, source) (combline_owner) == 0 and max by (job, source) (combline_paused) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No process follows {{ $labels.source }}.
          description: "`combline status` shows its last error."

      - alert: ComblineLogRetentionRunsOut
        # The second half keeps a source with a short retention quiet while it is up to date.
        expr: >
          min by (job, source) (combline_log_retention_left_seconds) < 6 * 3600
          and min by (job, source) (combline_lag_seconds) > 600
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.source }} deletes log that Combline needs in {{ $value | humanizeDuration }}."
          description: Let Combline catch up, or keep the log longer. Otherwise every table is copied again.

      - alert: ComblineSlotHoldsLog
        expr: max by (job, source) (combline_log_held_bytes) > 10 * 1024 ^ 3
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }} keeps {{ $value | humanize1024 }}B of log for Combline."
          description: The server's disk may fill up. Let Combline catch up, or remove the source.

      - alert: ComblineJobFailing
        expr: max by (job, source) (combline_failing_jobs) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A job of {{ $labels.source }} keeps failing.
          description: "`combline status` shows the error."

      - alert: ComblineTablesStale
        expr: max by (job, source) (combline_tables{state="stale"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }} has stale tables: {{ $value }}."
          description: "`combline status` says why, and when each is copied again."

      - alert: ComblineTableCopiedOften
        expr: max by (job, source, schema, table) (increase(combline_table_recopies_total[6h])) > 5
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.schema }}.{{ $labels.table }} of {{ $labels.source }} is copied again and again."
          description: Each copy loads the source. `combline status` gives the cause of the last one.

      - alert: ComblineTargetTablesStale
        expr: max by (job, source, target) (combline_target_tables{state="stale"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.target }} has stale tables of {{ $labels.source }}: {{ $value }}."
          description: "`combline status` says why."

      - alert: ComblineTargetConflicts
        expr: max by (job, source, target) (increase(combline_target_conflicts_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: Changes of {{ $labels.source }} did not find their rows in {{ $labels.target }}.
          description: Someone may have changed the target's tables. Run `combline verify`.

      - alert: ComblineSourcePaused
        expr: max by (job, source) (combline_paused) == 1
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.source }} has been paused for six hours."
          description: Run `combline resume`, or take a removed source out of the config.
