{{- if .Values.watcher.enabled }}
{{- $watcher := list . "watcher" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "unmoor.metadata" $watcher | nindent 2 }}
spec:
  replicas: {{ .Values.watcher.replicas }}
  selector:
    matchLabels:
      {{- include "unmoor.selector" $watcher | nindent 6 }}
  template:
    {{- include "unmoor.pod" $watcher | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "unmoor.metadata" $watcher | nindent 2 }}
spec:
  selector:
    {{- include "unmoor.selector" $watcher | nindent 4 }}
  ports:
    - {name: http, port: 8080, targetPort: http}
{{- end }}
