{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- range $component := list "collector" "nodes" "watcher" }}
{{- if (get $.Values $component).enabled }}
{{- $policy := $.Values.networkPolicy }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "unmoor.metadata" (list $ $component) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "unmoor.selector" (list $ $component) | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.restrictEgress }}, Egress{{ end }}]
  {{- if eq $component "watcher" }}
  ingress:
    - ports: [{port: 8080, protocol: TCP}]
      {{- with $policy.metricsFrom }}
      from:
        {{- toYaml . | nindent 8 }}
      {{- end }}
  {{- end }}
  {{- if $policy.restrictEgress }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    # The API server, AWS and the webhook, whose addresses the chart cannot know.
    - ports: [{port: 443, protocol: TCP}, {port: 6443, protocol: TCP}]
    # The agent of EKS Pod Identity and, if it is allowed, the node's instance profile.
    - ports: [{port: 80, protocol: TCP}]
      to:
        - ipBlock: {cidr: 169.254.170.23/32}
        - ipBlock: {cidr: "fd00:ec2::23/128"}
        {{- if $.Values.aws.instanceProfile }}
        - ipBlock: {cidr: 169.254.169.254/32}
        - ipBlock: {cidr: "fd00:ec2::254/128"}
        {{- end }}
    {{- with $policy.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
