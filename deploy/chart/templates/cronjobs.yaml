{{- range $component := list "collector" "nodes" }}
{{- with get $.Values $component }}
{{- if .enabled }}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  {{- include "unmoor.metadata" (list $ $component) | nindent 2 }}
spec:
  schedule: {{ quote .schedule }}
  concurrencyPolicy: Forbid
  jobTemplate:
    metadata:
      labels:
        {{- include "unmoor.labels" (list $ $component) | nindent 8 }}
    spec:
      completionMode: Indexed
      completions: {{ .shards | default 1 }}
      parallelism: {{ .shards | default 1 }}
      activeDeadlineSeconds: {{ int .activeDeadlineSeconds }}
      backoffLimitPerIndex: 1
      podFailurePolicy:
        rules:
          - action: Ignore
            onPodConditions: [{type: DisruptionTarget, status: "True"}]
          # Bad usage, remaining orphans and a brake would all be the same on a retry.
          - action: FailIndex
            onExitCodes: {operator: In, values: [2, 3, 4]}
      template:
        {{- include "unmoor.pod" (list $ $component) | nindent 8 }}
{{- end }}
{{- end }}
{{- end }}
