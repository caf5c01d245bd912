# Where each resource of stack.tf is in the simulator.

import {
  to = aws_vpc.this
  id = var.ids["vpc"]
}

import {
  to = aws_internet_gateway.this
  id = var.ids["gateway"]
}

import {
  for_each = local.subnets
  to       = aws_subnet.this[each.key]
  id       = var.ids[each.key]
}

import {
  to = aws_eip.this
  id = var.ids["nat-address"]
}

import {
  to = aws_nat_gateway.this
  id = var.ids["nat"]
}

import {
  for_each = toset(["public-routes", "private-routes"])
  to       = aws_route_table.this[each.key]
  id       = var.ids[each.key]
}

import {
  for_each = local.subnets
  to       = aws_route_table_association.this[each.key]
  id       = "${var.ids[each.key]}/${var.ids[each.value.routes]}"
}

import {
  for_each = local.groups
  to       = aws_security_group.this[each.key]
  id       = var.ids[each.key]
}

import {
  for_each = local.groups
  to       = aws_security_group_rule.this[each.key]
  id       = "${var.ids[each.key]}_ingress_tcp_443_443_${var.ids[each.value]}"
}

import {
  for_each = local.roles
  to       = aws_iam_role.this[each.key]
  id       = "${var.name}-${each.key}"
}

import {
  for_each = local.roles
  to       = aws_iam_role_policy_attachment.aws[each.key]
  id       = "${var.name}-${each.key}/${each.value.policy}"
}

import {
  to = aws_iam_policy.workloads
  id = var.ids["policy"]
}

import {
  to = aws_iam_role_policy_attachment.workloads
  id = "${var.name}-node/${var.ids["policy"]}"
}

import {
  to = aws_iam_role_policy.pull_images
  id = "${var.name}-node:pull-images"
}

import {
  to = aws_eks_cluster.this
  id = var.name
}

import {
  to = aws_eks_addon.cni
  id = "${var.name}:vpc-cni"
}

import {
  to = aws_eks_node_group.this
  id = "${var.name}:${var.name}-workers"
}
