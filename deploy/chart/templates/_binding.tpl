{{/*
Binds a role to the enabled ones among some components; in `namespace` if given, else everywhere.
The role has the binding's own name unless `role` names another. Takes a dict of root, name, to.
*/}}
{{- define "unmoor.binding" -}}
{{- $root := .root -}}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- include "unmoor.roleMetadata" . | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ .role | default (print (include "unmoor.clusterName" $root) ":" .name) }}
subjects:
  {{- range .to }}
  {{- if (get $root.Values .).enabled }}
  - kind: ServiceAccount
    name: {{ include "unmoor.name" $root }}-{{ . }}
    namespace: {{ quote $root.Release.Namespace }}
  {{- end }}
  {{- end }}
{{- end -}}

{{/* A binding and the head of its role. The caller goes on with the rules. */}}
{{- define "unmoor.grant" -}}
{{ include "unmoor.binding" . }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ empty .namespace | ternary "ClusterRole" "Role" }}
metadata:
  {{- include "unmoor.roleMetadata" . | nindent 2 }}
{{- end -}}

{{- define "unmoor.roleMetadata" -}}
name: {{ include "unmoor.clusterName" .root }}:{{ .name }}
{{- with .namespace }}
namespace: {{ quote . }}
{{- end }}
labels:
  {{- include "unmoor.labels" (list .root "rbac") | nindent 2 }}
{{- end -}}
