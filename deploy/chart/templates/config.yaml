{{- if .Values.config -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "unmoor.metadata" (list $ "config") | nindent 2 }}
data:
  config.yaml: |
    {{- include "unmoor.config" . | nindent 4 }}
{{- end }}
