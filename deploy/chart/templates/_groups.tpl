{{/* RBAC has no wildcard within a group's name, so the groups are spelt out. */}}

{{/* The groups whose objects claim AWS resources or hang on a cluster, and hold finalizers for it. */}}
{{- define "unmoor.ownerGroups" -}}
{{- range .Files.Get "files/owner-groups.yaml" | fromYamlArray }}
- {{ . }}
{{- end }}
- helm.crossplane.io
- helm.m.crossplane.io
- kubernetes.crossplane.io
- kubernetes.m.crossplane.io
- controlplane.cluster.x-k8s.io
- infrastructure.cluster.x-k8s.io
{{- end -}}

{{/* The groups that are only read: those that tell an owner's account and its root, and the user's. */}}
{{- define "unmoor.contextGroups" }}
- aws.upbound.io
- aws.m.upbound.io
- aws.crossplane.io
- cluster.x-k8s.io
- kro.run
{{- range concat .Values.rbac.compositeGroups .Values.rbac.extraGroups }}
- {{ . }}
{{- end }}
{{- end -}}

{{/* The groups of the other AWS services, with commas between them. */}}
{{- define "unmoor.referrerGroups" -}}
{{- $groups := list }}
{{- range $family := .Files.Get "files/services.yaml" | fromYamlArray }}
{{- range $domain := $family.domains }}
{{- range $family.services }}
{{- $groups = append $groups (print . "." $domain) }}
{{- end }}
{{- end }}
{{- end }}
{{- range .Files.Get "files/owner-groups.yaml" | fromYamlArray }}
{{- $groups = without $groups . }}
{{- end }}
{{- join ", " $groups | wrap 110 }}
{{- end -}}
