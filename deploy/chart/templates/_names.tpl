{{/* A CronJob's name has at most 52 characters, and the longest suffix is "-collector". */}}
{{- define "unmoor.name" -}}
{{- $name := contains "unmoor" .Release.Name | ternary .Release.Name (print .Release.Name "-unmoor") -}}
{{- $name | trunc 42 | trimSuffix "-" -}}
{{- end -}}

{{/* The prefix of cluster-wide objects, which releases in two namespaces must not share. */}}
{{- define "unmoor.clusterName" -}}
{{ include "unmoor.name" . }}:{{ .Release.Namespace }}
{{- end -}}

{{/* The templates below take (list $ COMPONENT). */}}
{{- define "unmoor.selector" -}}
app.kubernetes.io/name: unmoor
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end -}}

{{- define "unmoor.labels" -}}
{{ include "unmoor.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
{{- end -}}

{{/* Ends with the labels, so that a caller can add more. */}}
{{- define "unmoor.metadata" -}}
name: {{ include "unmoor.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "unmoor.labels" . | nindent 2 }}
{{- end -}}
