{{/* Each template gives lines of a YAML list, and starts each line with its line break. */}}

{{/* Takes (list FLAG VALUES). */}}
{{- define "unmoor.repeated" -}}
{{- range last . }}
- {{ printf "%s=%s" (first $) . | quote }}
{{- end }}
{{- end -}}

{{- define "unmoor.commonArguments" }}
- --log-format=json
- {{ print "--ledger=" .Values.ledger | quote }}
{{- end -}}

{{- define "unmoor.awsArguments" -}}
{{- with .Values.aws }}
{{- include "unmoor.repeated" (list "--region" .regions) }}
{{- include "unmoor.repeated" (list "--exclude-region" .excludeRegions) }}
{{- include "unmoor.repeated" (list "--assume-role" .assumeRoles) }}
{{- include "unmoor.repeated" (list "--organization-role" (list .organizationRole | compact)) }}
{{- end }}
{{- end -}}

{{/* For whichever of the CronJob and the watcher runs the passes. */}}
{{- define "unmoor.passArguments" -}}
{{- include "unmoor.awsArguments" . }}
{{- if .Values.config }}
- --config=/etc/unmoor/config.yaml
{{- end }}
{{- if .Values.accounts }}
{{- include "unmoor.repeated" (list "--account" .Values.accounts) }}
{{- if not .Values.config }}
- --notice={{ .Values.notice }}
{{- end }}
{{- if .Values.releaseFinalizers }}
- --release-finalizers
{{- end }}
{{- end }}
{{- end -}}

{{- define "unmoor.arguments.collector" -}}
{{- if .Values.accounts }}
- collect
- --yes
{{- else }}
- scan
{{- end }}
{{- include "unmoor.commonArguments" . }}
{{- include "unmoor.passArguments" . }}
{{- if gt (int .Values.collector.shards) 1 }}
- --shard=$(JOB_COMPLETION_INDEX)/{{ .Values.collector.shards }}
{{- end }}
{{- end -}}

{{- define "unmoor.arguments.watcher" }}
- watch
- --listen=0.0.0.0:8080
{{- include "unmoor.commonArguments" . }}
{{- if .Values.watcher.every }}
- --every={{ .Values.watcher.every }}
{{- include "unmoor.passArguments" . }}
{{- end }}
{{- end -}}

{{- define "unmoor.arguments.nodes" }}
- nodes
{{- include "unmoor.commonArguments" . }}
{{- include "unmoor.awsArguments" . }}
{{- with .Values.nodes }}
{{- if .act }}
- --yes
{{- include "unmoor.repeated" (list "--account" .accounts) }}
{{- include "unmoor.repeated" (list "--finalizer" .finalizers) }}
{{- if .fence }}
- --fence
{{- end }}
{{- if .stopZombies }}
- --stop-zombies
{{- end }}
{{- end }}
{{- end }}
{{- end -}}
