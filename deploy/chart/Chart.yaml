apiVersion: v2
name: unmoor
description: Finishes the AWS deletions that Crossplane, Cluster API or ACK left half done
type: application
version: 0.1.0
appVersion: 0.1.0
# One shard's failure must not end the others, which takes a Job's backoffLimitPerIndex.
kubeVersion: ">=1.29.0-0"
keywords: [aws, crossplane, cluster-api, eks]
