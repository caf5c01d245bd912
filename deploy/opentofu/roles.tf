# The reader and the collector, and who may assume them.

data "aws_partition" "this" {}

locals {
  partition = data.aws_partition.this.partition

  nodes_stop = var.collector && var.stop_machines

  # Each role, with the chart's service accounts that use it.
  roles = merge(
    { reader = compact(["unmoor-watcher", local.nodes_stop ? "" : "unmoor-nodes"]) },
    var.collector ? { collector = compact(["unmoor-collector", local.nodes_stop ? "unmoor-nodes" : ""]) } : {},
  )
  role_of = merge([for role, accounts in local.roles : { for account in accounts : account => role }]...)
}

data "aws_iam_policy_document" "trust" {
  for_each = local.roles

  dynamic "statement" {
    for_each = compact([var.irsa_provider_arn])
    iterator = oidc

    content {
      actions = ["sts:AssumeRoleWithWebIdentity"]
      principals {
        type        = "Federated"
        identifiers = [oidc.value]
      }
      condition {
        test     = "StringEquals"
        variable = "${split(":oidc-provider/", oidc.value)[1]}:sub"
        values   = [for account in each.value : "system:serviceaccount:${var.namespace}:${account}"]
      }
      condition {
        test     = "StringEquals"
        variable = "${split(":oidc-provider/", oidc.value)[1]}:aud"
        values   = ["sts.amazonaws.com"]
      }
    }
  }

  dynamic "statement" {
    for_each = compact([var.pod_identity_cluster])

    content {
      actions = ["sts:AssumeRole", "sts:TagSession"]
      principals {
        type        = "Service"
        identifiers = ["pods.eks.amazonaws.com"]
      }
      # Otherwise whoever may make an association could give the role to any pod.
      dynamic "condition" {
        for_each = {
          eks-cluster-name           = [statement.value]
          kubernetes-namespace       = [var.namespace]
          kubernetes-service-account = each.value
        }

        content {
          test     = "StringEquals"
          variable = "aws:RequestTag/${condition.key}"
          values   = condition.value
        }
      }
    }
  }

  dynamic "statement" {
    for_each = compact([var.hub_account])

    content {
      actions = ["sts:AssumeRole", "sts:TagSession"]
      principals {
        type        = "AWS"
        identifiers = ["arn:${local.partition}:iam::${statement.value}:role/unmoor-${each.key}"]
      }
    }
  }
}

resource "aws_iam_role" "this" {
  for_each = local.roles

  name               = "unmoor-${each.key}"
  assume_role_policy = data.aws_iam_policy_document.trust[each.key].json
  tags               = { "unmoor.dev/keep" = "true" }

  lifecycle {
    precondition {
      condition     = length(compact([var.irsa_provider_arn, var.pod_identity_cluster, var.hub_account])) > 0
      error_message = "Nobody could assume the roles: set irsa_provider_arn, pod_identity_cluster or hub_account."
    }
  }
}

resource "aws_eks_pod_identity_association" "this" {
  for_each = var.pod_identity_cluster == null ? {} : local.role_of

  cluster_name    = var.pod_identity_cluster
  namespace       = var.namespace
  service_account = each.key
  role_arn        = aws_iam_role.this[each.value].arn
}
