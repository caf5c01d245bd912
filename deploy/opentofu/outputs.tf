output "role_arns" {
  description = "The ARN of the reader's role and, if there is one, of the collector's."
  value       = { for name, role in aws_iam_role.this : name => role.arn }
}
