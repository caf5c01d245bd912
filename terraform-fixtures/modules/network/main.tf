# A VPC with two public subnets. It has no NAT gateway, because moto leaves a deleted one's
# interface and address association behind, which AWS does not.

variable "tags" {
  description = "The tags of each resource, by the key that this module looks it up with."
  type        = map(map(string))
}

data "aws_availability_zones" "all" {
  state = "available"

  filter {
    name   = "zone-type"
    values = ["availability-zone"]
  }
}

resource "aws_vpc" "this" {
  cidr_block           = "10.0.0.0/16"
  enable_dns_hostnames = true
  tags                 = var.tags["vpc"]
}

resource "aws_subnet" "this" {
  for_each                = { a = 0, b = 1 }
  vpc_id                  = aws_vpc.this.id
  cidr_block              = cidrsubnet(aws_vpc.this.cidr_block, 8, each.value)
  availability_zone       = data.aws_availability_zones.all.names[each.value]
  map_public_ip_on_launch = true
  tags                    = var.tags["subnet-${each.key}"]
}

resource "aws_internet_gateway" "this" {
  vpc_id = aws_vpc.this.id
  tags   = var.tags["gateway"]
}

resource "aws_route_table" "this" {
  vpc_id = aws_vpc.this.id
  tags   = var.tags["routes"]

  route {
    cidr_block = "0.0.0.0/0"
    gateway_id = aws_internet_gateway.this.id
  }
}

resource "aws_route_table_association" "this" {
  for_each       = aws_subnet.this
  subnet_id      = each.value.id
  route_table_id = aws_route_table.this.id
}

output "vpc" {
  description = "The VPC's id."
  value       = aws_vpc.this.id
}

output "subnets" {
  description = "The subnets' ids, once they have their routes."
  value       = values(aws_route_table_association.this)[*].subnet_id
}

output "ids" {
  description = "Everything that this module makes, as unmoor names it."
  value       = concat([aws_vpc.this.id, aws_internet_gateway.this.id, aws_route_table.this.id], values(aws_subnet.this)[*].id)
}
