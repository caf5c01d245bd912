# The simulator's platform as its user would have written it. The simulator creates nothing, so
# each resource is imported. The references and `depends_on` give the order of destruction.

variable "name" {
  description = "The cluster's name, which the other names start with."
  type        = string
}

variable "ids" {
  description = "The ids of the platform's members, by their keys in the simulator's blueprint."
  type        = map(string)
}

provider "aws" {
  ignore_tags {
    key_prefixes = ["crossplane-"]
  }
}

locals {
  subnets = {
    public-a  = { number = 0, routes = "public-routes" }
    public-b  = { number = 1, routes = "public-routes" }
    private-a = { number = 2, routes = "private-routes" }
    private-b = { number = 3, routes = "private-routes" }
  }
  private_subnets = [aws_subnet.this["private-a"].id, aws_subnet.this["private-b"].id]

  # Each group, and the one that it admits.
  groups = { control-plane = "nodes", nodes = "control-plane" }
  # Each role, the service that it trusts, and AWS's policy for it.
  roles = {
    cluster = { service = "eks", policy = "arn:aws:iam::aws:policy/AmazonEKSClusterPolicy" }
    node    = { service = "ec2", policy = "arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy" }
  }
  document = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:GetObject", Resource = "*" }]
  })
}

resource "aws_vpc" "this" {
  cidr_block = "10.0.0.0/16"
}

resource "aws_internet_gateway" "this" {
  vpc_id = aws_vpc.this.id
}

resource "aws_subnet" "this" {
  for_each   = local.subnets
  vpc_id     = aws_vpc.this.id
  cidr_block = "10.0.${each.value.number}.0/24"
}

resource "aws_eip" "this" {
  domain = "vpc"
}

resource "aws_nat_gateway" "this" {
  allocation_id = aws_eip.this.id
  subnet_id     = aws_subnet.this["public-a"].id
  depends_on    = [aws_internet_gateway.this]
}

resource "aws_route_table" "this" {
  for_each = toset(["public-routes", "private-routes"])
  vpc_id   = aws_vpc.this.id

  route {
    cidr_block     = "0.0.0.0/0"
    gateway_id     = each.key == "public-routes" ? aws_internet_gateway.this.id : null
    nat_gateway_id = each.key == "private-routes" ? aws_nat_gateway.this.id : null
  }
}

resource "aws_route_table_association" "this" {
  for_each       = local.subnets
  subnet_id      = aws_subnet.this[each.key].id
  route_table_id = aws_route_table.this[each.value.routes].id
}

resource "aws_security_group" "this" {
  for_each    = local.groups
  name        = "${var.name}-${each.key}"
  description = each.key
  vpc_id      = aws_vpc.this.id
}

resource "aws_security_group_rule" "this" {
  for_each                 = local.groups
  type                     = "ingress"
  security_group_id        = aws_security_group.this[each.key].id
  source_security_group_id = aws_security_group.this[each.value].id
  protocol                 = "tcp"
  from_port                = 443
  to_port                  = 443
}

resource "aws_iam_role" "this" {
  for_each = local.roles
  name     = "${var.name}-${each.key}"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "${each.value.service}.amazonaws.com" }
    }]
  })
}

resource "aws_iam_role_policy_attachment" "aws" {
  for_each   = local.roles
  role       = aws_iam_role.this[each.key].name
  policy_arn = each.value.policy
}

resource "aws_iam_policy" "workloads" {
  name   = "${var.name}-workloads"
  policy = local.document
}

resource "aws_iam_role_policy_attachment" "workloads" {
  role       = aws_iam_role.this["node"].name
  policy_arn = aws_iam_policy.workloads.arn
}

resource "aws_iam_role_policy" "pull_images" {
  name   = "pull-images"
  role   = aws_iam_role.this["node"].name
  policy = local.document
}

resource "aws_eks_cluster" "this" {
  name       = var.name
  role_arn   = aws_iam_role.this["cluster"].arn
  depends_on = [aws_iam_role_policy_attachment.aws]

  vpc_config {
    subnet_ids         = local.private_subnets
    security_group_ids = [aws_security_group.this["control-plane"].id]
  }

  # The simulator describes few of a cluster's settings, and a destroy needs none.
  lifecycle {
    ignore_changes = all
  }
}

resource "aws_eks_addon" "cni" {
  cluster_name = aws_eks_cluster.this.name
  addon_name   = "vpc-cni"
}

resource "aws_eks_node_group" "this" {
  cluster_name    = aws_eks_cluster.this.name
  node_group_name = "${var.name}-workers"
  node_role_arn   = aws_iam_role.this["node"].arn
  subnet_ids      = local.private_subnets

  scaling_config {
    min_size     = 0
    desired_size = 2
    max_size     = 2
  }

  # The nodes need these and the cluster does not, so the NAT gateway goes beside the cluster.
  depends_on = [
    aws_iam_role_policy.pull_images,
    aws_iam_role_policy_attachment.workloads,
    aws_route_table_association.this,
    aws_security_group_rule.this,
  ]
}
