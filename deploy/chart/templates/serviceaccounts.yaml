{{- $aws := .Values.aws.roleArn }}
{{- $watcherUsesAws := or (not (empty .Values.watcher.every)) (ne .Values.ledger "cluster") }}
{{- $roles := dict "collector" $aws "watcher" (.Values.watcher.roleArn | default (ternary $aws "" $watcherUsesAws)) "nodes" (.Values.nodes.roleArn | default $aws) }}
{{- range $component, $role := $roles }}
{{- if (get $.Values $component).enabled }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "unmoor.metadata" (list $ $component) | nindent 2 }}
  {{- with $role }}
  annotations:
    eks.amazonaws.com/role-arn: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}
