# Every watcher replica exports the same figures from the ledger, hence the `max`.
groups:
  - name: unmoor
    rules:
      - alert: UnmoorNotWatching
        expr: max(unmoor_leader) == 0 or absent(unmoor_leader)
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No watcher leads, so deletions go unwitnessed. Check the watcher's pods and logs.
      - alert: UnmoorNotRecording
        expr: max(unmoor_leader unless unmoor_ready == 1) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The leading watcher cannot read owners or write the ledger. Read its log.
      - alert: UnmoorLedgerDamaged
        expr: max(unmoor_damaged_records) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A Stack object is corrupt, so nothing is deleted. `unmoor doctor` names it.
      - alert: UnmoorNoPassYet
        expr: max(unmoor_leader) == 1 unless on () max(unmoor_gaps)
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: No pass is on record, as when the AWS credentials never worked. Read the last Job's log.
      - alert: UnmoorPassesStale
        expr: time() - max by (account) (unmoor_last_success_timestamp_seconds) > 3 * 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: No pass has succeeded in {{ $labels.account }} for 3 hours. Read the last Job's log.
      - alert: UnmoorReadsFailing
        expr: max by (account) (unmoor_gaps) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Reads keep failing in {{ $labels.account }}. Run `unmoor doctor`.
      - alert: UnmoorStepsFailing
        expr: max by (account) (unmoor_steps{outcome="failed"}) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: Deletions keep failing in {{ $labels.account }}. Read the last Job's log.
      - alert: UnmoorRunRefused
        expr: max by (account) (unmoor_refused) > 0 unless on () max(unmoor_hold) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A brake refuses the run in {{ $labels.account }}. The last Job's log says what clears it.
      - alert: UnmoorOrphanLingering
        expr: max by (account) (unmoor_oldest_orphan_age_seconds) > 6 * 3600
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: An orphan in {{ $labels.account }} is over 6 hours old. `unmoor scan` says what holds it.
      - alert: UnmoorSuspectsWaiting
        expr: max(unmoor_stacks{verdict="suspect"}) > 0
        for: 1d
        labels: {severity: info}
        annotations:
          summary: Suspect stacks wait for a person. `unmoor scan` lists them, and `unmoor explain` shows the evidence.
      - alert: UnmoorHoldForgotten
        expr: max(unmoor_hold) > 0
        for: 1d
        labels: {severity: info}
        annotations:
          summary: unmoor has been on hold for a day. `unmoor hold --lift` ends that.
      - alert: UnmoorNodeNeedsAttention
        expr: max by (condition) (unmoor_nodes{condition=~"stuck|unresponsive|zombie"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A node is {{ $labels.condition }}. `unmoor nodes` says which and why.
