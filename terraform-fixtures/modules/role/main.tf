# An IAM role for one AWS service, with AWS's managed policies attached.

variable "name" {
  description = "The role's name."
  type        = string
}

variable "service" {
  description = "The service that may assume the role, such as eks."
  type        = string
}

variable "policies" {
  description = "The names of AWS's managed policies."
  type        = set(string)
}

variable "tags" {
  description = "The role's tags."
  type        = map(string)
}

data "aws_partition" "this" {}

resource "aws_iam_role" "this" {
  name = var.name
  tags = var.tags
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "${var.service}.amazonaws.com" }
    }]
  })
}

resource "aws_iam_role_policy_attachment" "this" {
  for_each   = var.policies
  role       = aws_iam_role.this.name
  policy_arn = "arn:${data.aws_partition.this.partition}:iam::aws:policy/${each.key}"
}

output "arn" {
  description = "The role's ARN, once it has its policies."
  value       = aws_iam_role.this.arn
  depends_on  = [aws_iam_role_policy_attachment.this]
}
