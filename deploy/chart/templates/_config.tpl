{{/* The notice is in the file where there is one, since a flag would override each account's own. */}}
{{- define "unmoor.config" -}}
{{ merge (dict "notice" .Values.notice) .Values.config | toYaml }}
{{- end -}}
