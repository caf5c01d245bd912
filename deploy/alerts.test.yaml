# Run by `promtool test rules`.
rule_files: [chart/files/alerts.yaml]
evaluation_interval: 5m

tests:
  - name: a healthy installation raises nothing
    interval: 5m
    input_series:
      - {series: 'unmoor_leader{pod="a"}', values: 1+0x300}
      - {series: 'unmoor_leader{pod="b"}', values: 0+0x300}
      - {series: 'unmoor_ready{pod="a"}', values: 0 1+0x299}
      - {series: 'unmoor_last_success_timestamp_seconds{account="1"}', values: 0+300x300}
      - {series: 'unmoor_gaps{account="1"}', values: 1 1 1 0+0x297}
      - {series: 'unmoor_steps{account="1", outcome="done"}', values: 40+0x300}
      - {series: 'unmoor_refused{account="1"}', values: 0+0x300}
      - {series: 'unmoor_oldest_orphan_age_seconds{account="1"}', values: 5400+0x300}
      - {series: 'unmoor_stacks{verdict="retained"}', values: 2+0x300}
      - {series: unmoor_hold, values: 0+0x300}
      - {series: 'unmoor_nodes{condition="healthy"}', values: 9+0x300}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[25h])', eval_time: 25h, exp_samples: []}

  - name: a watcher that is down or does not lead is noticed
    interval: 5m
    input_series:
      - {series: unmoor_leader, values: 1 0 0 0 1 stale}
    alert_rule_test:
      - {alertname: UnmoorNotWatching, eval_time: 10m}
      - alertname: UnmoorNotWatching
        eval_time: 15m
        exp_alerts: &not-watching
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No watcher leads, so deletions go unwitnessed. Check the watcher's pods and logs.
      - {alertname: UnmoorNotWatching, eval_time: 20m}
      - {alertname: UnmoorNotWatching, eval_time: 35m, exp_alerts: *not-watching}

  - name: a leader that cannot record is noticed, though its standby is ready
    interval: 5m
    input_series:
      - {series: 'unmoor_leader{pod="a"}', values: 1+0x4}
      - {series: 'unmoor_ready{pod="a"}', values: 0+0x3 1}
      - {series: 'unmoor_leader{pod="b"}', values: 0+0x3}
      - {series: 'unmoor_ready{pod="b"}', values: 1+0x3}
    alert_rule_test:
      - alertname: UnmoorNotRecording
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The leading watcher cannot read owners or write the ledger. Read its log.
      - {alertname: UnmoorNotRecording, eval_time: 20m}

  - name: a corrupt record is noticed until it is mended
    interval: 5m
    input_series:
      - {series: unmoor_damaged_records, values: 0 1 1 1 0}
    alert_rule_test:
      - alertname: UnmoorLedgerDamaged
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A Stack object is corrupt, so nothing is deleted. `unmoor doctor` names it.
      - {alertname: UnmoorLedgerDamaged, eval_time: 20m}

  - name: a collector that has never reached AWS is noticed, until its first pass
    interval: 5m
    input_series:
      - {series: unmoor_leader, values: 1+0x60}
      - {series: 'unmoor_gaps{account="1"}', values: _x48 0+0x12}
    alert_rule_test:
      - {alertname: UnmoorNoPassYet, eval_time: 2h}
      - alertname: UnmoorNoPassYet
        eval_time: 3h30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No pass is on record, as when the AWS credentials never worked. Read the last Job's log.
      - {alertname: UnmoorNoPassYet, eval_time: 4h30m}

  - name: a failing account raises each alert once, whatever the number of replicas
    interval: 5m
    input_series:
      - {series: 'unmoor_last_success_timestamp_seconds{account="1"}', values: 0+0x48}
      - {series: 'unmoor_gaps{account="1", pod="a"}', values: 2+0x48}
      - {series: 'unmoor_gaps{account="1", pod="b"}', values: 2+0x48}
      - {series: 'unmoor_gaps{account="2", pod="a"}', values: 0+0x48}
      - {series: 'unmoor_steps{account="1", outcome="failed"}', values: 1+0x48}
      - {series: 'unmoor_oldest_orphan_age_seconds{account="1"}', values: 10800+300x48}
    alert_rule_test:
      - {alertname: UnmoorPassesStale, eval_time: 3h}
      - {alertname: UnmoorOrphanLingering, eval_time: 3h}
      - alertname: UnmoorPassesStale
        eval_time: 4h
        exp_alerts:
          - exp_labels: {severity: warning, account: "1"}
            exp_annotations:
              summary: No pass has succeeded in 1 for 3 hours. Read the last Job's log.
      - alertname: UnmoorReadsFailing
        eval_time: 1h
        exp_alerts:
          - exp_labels: {severity: warning, account: "1"}
            exp_annotations:
              summary: Reads keep failing in 1. Run `unmoor doctor`.
      - alertname: UnmoorStepsFailing
        eval_time: 1h
        exp_alerts:
          - exp_labels: {severity: warning, account: "1"}
            exp_annotations:
              summary: Deletions keep failing in 1. Read the last Job's log.
      - alertname: UnmoorOrphanLingering
        eval_time: 4h
        exp_alerts:
          - exp_labels: {severity: warning, account: "1"}
            exp_annotations:
              summary: An orphan in 1 is over 6 hours old. `unmoor scan` says what holds it.

  - name: a refusal alerts unless a person's hold caused it
    interval: 5m
    input_series:
      - {series: 'unmoor_refused{account="1"}', values: 1+0x300}
      - {series: unmoor_hold, values: 0 0 0 1+0x297}
    alert_rule_test:
      - alertname: UnmoorRunRefused
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, account: "1"}
            exp_annotations:
              summary: A brake refuses the run in 1. The last Job's log says what clears it.
      - {alertname: UnmoorRunRefused, eval_time: 1h}
      - {alertname: UnmoorHoldForgotten, eval_time: 23h}
      - alertname: UnmoorHoldForgotten
        eval_time: 25h
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: unmoor has been on hold for a day. `unmoor hold --lift` ends that.

  - name: suspects and lost nodes ask for a person
    interval: 5m
    input_series:
      - {series: 'unmoor_stacks{verdict="suspect"}', values: 1+0x300}
      - {series: 'unmoor_nodes{condition="zombie"}', values: 1+0x300}
      - {series: 'unmoor_nodes{condition="stuck"}', values: 0+0x300}
    alert_rule_test:
      - alertname: UnmoorSuspectsWaiting
        eval_time: 25h
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: Suspect stacks wait for a person. `unmoor scan` lists them, and `unmoor explain` shows the evidence.
      - alertname: UnmoorNodeNeedsAttention
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, condition: zombie}
            exp_annotations:
              summary: A node is zombie. `unmoor nodes` says which and why.
