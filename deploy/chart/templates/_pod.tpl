{{/* The component that runs the passes. */}}
{{- define "unmoor.passRunner" -}}
{{- if and .Values.watcher.enabled .Values.watcher.every }}watcher{{ else }}collector{{ end -}}
{{- end -}}

{{/* A pod template that meets the restricted Pod Security profile. Takes (list $ COMPONENT). */}}
{{- define "unmoor.pod" -}}
{{- $root := first . -}}
{{- $component := last . -}}
{{- $values := $root.Values -}}
{{- $configured := and $values.config (eq $component (include "unmoor.passRunner" $root)) -}}
{{- $annotations := deepCopy $values.podAnnotations -}}
{{- if $configured -}}
{{- $_ := set $annotations "checksum/config" (include "unmoor.config" $root | sha256sum) -}}
{{- end -}}
metadata:
  labels:
    {{- merge (include "unmoor.labels" . | fromYaml) $values.podLabels | toYaml | nindent 4 }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "unmoor.name" $root }}-{{ $component }}
  restartPolicy: {{ eq $component "watcher" | ternary "Always" "Never" }}
  # Service links would be named UNMOOR_…, like unmoor's own settings.
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
    fsGroup: 65532
    seccompProfile: {type: RuntimeDefault}
  containers:
    - {{ include "unmoor.container" . | nindent 6 | trim }}
      volumeMounts:
        - {name: tmp, mountPath: /tmp}
        {{- if $configured }}
        - {name: config, mountPath: /etc/unmoor, readOnly: true}
        {{- end }}
  volumes:
    - {name: tmp, emptyDir: {}}
    {{- if $configured }}
    - {name: config, configMap: {name: {{ include "unmoor.name" $root }}-config}}
    {{- end }}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- with get $values $key }}
  {{- dict $key . | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
  {{- if eq $component "watcher" }}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector:
        matchLabels:
          {{- include "unmoor.selector" . | nindent 10 }}
  {{- end }}
{{- end -}}

{{- define "unmoor.container" -}}
{{- $root := first . -}}
{{- $component := last . -}}
{{- $values := $root.Values -}}
name: unmoor
{{- with $values.image }}
image: "{{ .repository }}:{{ .tag | default $root.Chart.AppVersion }}{{ with .digest }}@{{ . }}{{ end }}"
imagePullPolicy: {{ .pullPolicy }}
{{- end }}
args:
  {{- include (print "unmoor.arguments." $component) $root | trim | nindent 2 }}
  {{- range (get $values $component).extraArgs }}
  - {{ quote . }}
  {{- end }}
env:
  - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
  # With IRSA, CloudTrail then shows which pod made a call.
  - {name: AWS_ROLE_SESSION_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
  {{- if eq $component "nodes" }}
  - {name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
  {{- end }}
  {{- if not $values.aws.instanceProfile }}
  - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
  {{- end }}
  {{- if and $values.webhook.secretName (eq $component (include "unmoor.passRunner" $root)) }}
  - name: UNMOOR_WEBHOOK
    valueFrom:
      secretKeyRef:
        name: {{ quote $values.webhook.secretName }}
        key: {{ quote $values.webhook.secretKey }}
  {{- end }}
  {{- with $values.env }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- if eq $component "watcher" }}
ports:
  - {name: http, containerPort: 8080}
livenessProbe:
  httpGet: {path: /healthz, port: http}
  failureThreshold: 6
readinessProbe:
  httpGet: {path: /readyz, port: http}
{{- end }}
resources:
  {{- toYaml (get $values $component).resources | nindent 2 }}
terminationMessagePolicy: FallbackToLogsOnError
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}
