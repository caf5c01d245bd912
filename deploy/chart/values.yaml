# The AWS accounts in which unmoor may delete, as quoted ids. While this is empty, it only reports.
accounts: []
# How long a stack is reported before it is collected.
notice: 1h
# Remove an owner's finalizer once its resource is confirmed gone. Grants patch on owners.
releaseFinalizers: false
# `cluster` for Stack objects in this namespace, or s3://BUCKET/KEY.
ledger: cluster
# unmoor's configuration file: flags by name, and settings for each account under `accounts`.
config: {}

aws:
  # The role for IRSA. Leave it empty for EKS Pod Identity, which needs nothing from the chart.
  roleArn: ""
  # Let pods fall back to their node's instance profile.
  instanceProfile: false
  # Region names, or `all`. Empty means the pod's own region.
  regions: []
  excludeRegions: []
  # Roles to assume in further accounts.
  assumeRoles: []
  # The name of a role to assume in every account of the organization.
  organizationRole: ""

# An existing Secret that holds the URL for notifications.
webhook:
  secretName: ""
  secretKey: url

rbac:
  # The API groups of your composites, claims and kro instances.
  compositeGroups: []
  # Further groups to read: an AWS service that is newer than this chart, or another Crossplane provider.
  extraGroups: []
  # Bind Crossplane's own view role, which covers every composite, claim and managed resource.
  crossplaneView: false

collector:
  enabled: true
  schedule: "*/15 * * * *"
  # The number of pods that the accounts are divided among.
  shards: 1
  # Above the 45 minutes after which `collect` stops by itself.
  activeDeadlineSeconds: 3600
  extraArgs: []
  resources:
    requests: {cpu: 100m, memory: 128Mi}
    limits: {memory: 512Mi}

watcher:
  enabled: true
  # A standby on another node takes over when the leader's node dies in the middle of a deletion.
  replicas: 2
  # Run a pass at this interval in place of the CronJob (set collector.enabled to false).
  every: ""
  # A role of its own for IRSA. It needs one only with `every` or a ledger in S3; empty then means aws.roleArn.
  roleArn: ""
  extraArgs: []
  resources:
    requests: {cpu: 20m, memory: 64Mi}
    limits: {memory: 512Mi}

nodes:
  enabled: true
  schedule: "*/5 * * * *"
  # Long enough for a machine's clean stop to hang and be forced.
  activeDeadlineSeconds: 1800
  # A role of its own for IRSA; empty means aws.roleArn.
  roleArn: ""
  # Release harmless finalizers, and allow the settings below. Grants patch on Nodes.
  act: false
  # The AWS accounts in which machines may be stopped, as quoted ids.
  accounts: []
  fence: false
  stopZombies: false
  # Further finalizers to release from a Node whose machine is gone.
  finalizers: []
  extraArgs: []
  resources:
    requests: {cpu: 50m, memory: 64Mi}
    limits: {memory: 256Mi}

networkPolicy:
  # Let nothing in but requests to the watcher's port.
  enabled: true
  # The peers that may make those, as in a NetworkPolicy's `from`. Empty means all.
  metricsFrom: []
  # Let nothing out but DNS, ports 443 and 6443, and requests for AWS credentials.
  restrictEgress: false
  # Further egress rules, such as one for a proxy.
  extraEgress: []

monitoring:
  serviceMonitor: false
  prometheusRule: false
  # A ConfigMap for Grafana's dashboard sidecar.
  dashboard: false
  # The labels by which your Prometheus selects these objects.
  labels: {}

image:
  # A released chart names the image of its release here.
  repository: unmoor
  # Empty means the chart's appVersion.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# For every pod.
env: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
