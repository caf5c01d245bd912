# An EKS cluster with one nodegroup, and the network, groups and roles that they need.

variable "names" {
  description = "The names of the resources that have one."
  type = object({
    cluster       = string
    nodegroup     = string
    cluster_role  = string
    node_role     = string
    cluster_group = string
    node_group    = string
  })
}

variable "tags" {
  description = "The tags of each resource, by the key that this module or the network looks it up with."
  type        = map(map(string))
}

module "network" {
  source = "../network"
  tags   = var.tags
}

module "cluster_role" {
  source   = "../role"
  name     = var.names.cluster_role
  service  = "eks"
  policies = ["AmazonEKSClusterPolicy"]
  tags     = var.tags["cluster-role"]
}

module "node_role" {
  source   = "../role"
  name     = var.names.node_role
  service  = "ec2"
  policies = ["AmazonEKSWorkerNodePolicy", "AmazonEKS_CNI_Policy", "AmazonEC2ContainerRegistryReadOnly"]
  tags     = var.tags["node-role"]
}

resource "aws_security_group" "this" {
  for_each = { cluster = var.names.cluster_group, node = var.names.node_group }
  name     = each.value
  vpc_id   = module.network.vpc
  tags     = var.tags["${each.key}-group"]
}

# Each group admits the other, so neither can be deleted until a rule is revoked.
resource "aws_vpc_security_group_ingress_rule" "cycle" {
  for_each                     = { cluster = "node", node = "cluster" }
  security_group_id            = aws_security_group.this[each.key].id
  referenced_security_group_id = aws_security_group.this[each.value].id
  ip_protocol                  = "tcp"
  from_port                    = 443
  to_port                      = 443
}

resource "aws_eks_cluster" "this" {
  name     = var.names.cluster
  role_arn = module.cluster_role.arn
  tags     = var.tags["cluster"]

  vpc_config {
    subnet_ids         = module.network.subnets
    security_group_ids = [aws_security_group.this["cluster"].id]
  }
}

resource "aws_eks_node_group" "this" {
  cluster_name    = aws_eks_cluster.this.name
  node_group_name = var.names.nodegroup
  node_role_arn   = module.node_role.arn
  subnet_ids      = module.network.subnets
  instance_types  = ["t3.small"]
  tags            = var.tags["nodegroup"]

  scaling_config {
    min_size     = 1
    desired_size = 1
    max_size     = 1
  }
}

output "network" {
  description = "The VPC and its subnets."
  value       = { vpc = module.network.vpc, subnets = module.network.subnets }
}

output "ids" {
  description = "Everything that this module makes, as unmoor names it."
  value = concat(
    module.network.ids,
    values(aws_security_group.this)[*].id,
    [module.cluster_role.arn, module.node_role.arn, aws_eks_cluster.this.arn, aws_eks_node_group.this.arn],
  )
}
