{{- /* Combinations that the schema could refuse too, but not with a message that helps. */ -}}
{{- with .Values.nodes }}
{{- if and (or .fence .stopZombies .finalizers) (not .act) }}
{{- fail "nodes.fence, nodes.stopZombies and nodes.finalizers change things: set nodes.act to true as well" }}
{{- end }}
{{- if and (or .fence .stopZombies) (not .accounts) }}
{{- fail "nodes.fence and nodes.stopZombies stop machines: list their accounts in nodes.accounts" }}
{{- end }}
{{- end }}
{{- if and .Values.watcher.enabled .Values.watcher.every .Values.collector.enabled }}
{{- fail "watcher.every runs the passes in place of the CronJob: set collector.enabled to false" }}
{{- end }}
{{- if hasKey .Values.config "account" }}
{{- fail "config.account would bypass the chart's report-only default: list the accounts in the value `accounts`" }}
{{- end }}
{{- if hasKey .Values.config "notice" }}
{{- fail "config.notice would be overridden: set the value `notice`, or an account's own under config.accounts" }}
{{- end }}
