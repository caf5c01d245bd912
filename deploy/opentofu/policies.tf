# What each role may do. The actions are those of ../iam, which is generated from unmoor's table of calls.

locals {
  statements = {
    for file in fileset("${path.module}/../iam", "*.json") :
    trimsuffix(file, ".json") => jsondecode(replace(
      file("${path.module}/../iam/${file}"), "LEDGER-BUCKET", coalesce(var.ledger_bucket, "none"),
    )).Statement
  }

  changes = flatten([for name, wanted in {
    delete          = true
    delete-data     = var.delete_data == "basic"
    delete-all-data = var.delete_data == "all"
    stop-machines   = var.stop_machines
  } : local.statements[name] if wanted])

  # Those of the first guardrail are all the changes that take something away.
  deny         = { Effect = "Deny", Action = local.statements.guardrails[0].Action, Resource = "*" }
  tag_and_rest = [for tag in var.keep_tags : split("=", tag)]
  guardrails = flatten([
    local.statements.guardrails,
    [for tag in local.tag_and_rest : merge(local.deny, {
      Condition = { Null = { "aws:ResourceTag/${tag[0]}" = "false" } }
    }) if length(tag) == 1],
    [for tag in local.tag_and_rest : merge(local.deny, {
      Condition = { StringEqualsIgnoreCase = { "aws:ResourceTag/${tag[0]}" = join("=", slice(tag, 1, length(tag))) } }
    }) if length(tag) > 1],
    [for regions in [var.regions] : merge(local.deny, {
      Action    = [for action in local.deny.Action : action if !can(regex("^(iam|route53):", action))]
      Condition = { StringNotEquals = { "aws:RequestedRegion" = regions } }
    }) if length(regions) > 0],
    [for bucket in compact([var.ledger_bucket]) : merge(local.deny, {
      Action   = ["s3:Delete*"]
      Resource = ["arn:*:s3:::${bucket}", "arn:*:s3:::${bucket}/*"]
    })],
  ])

  # The ledger and the other accounts. A reader can assume only readers.
  reach = { for role in keys(local.roles) : role => flatten([
    [for statement in local.statements.s3-ledger : statement if var.ledger_bucket != null],
    [for statement in local.statements.organization : statement if statement.Sid == "Organization" && contains(var.member_accounts, "*")],
    [for statement in local.statements.assume-role : merge(statement, {
      Resource = [for account in var.member_accounts : "arn:${local.partition}:iam::${account}:role/unmoor-${role}"]
    }) if length(var.member_accounts) > 0],
  ]) }
}

resource "aws_iam_policy" "read" {
  name   = "unmoor-read"
  policy = jsonencode({ Version = "2012-10-17", Statement = local.statements.scan })
}

resource "aws_iam_role_policy_attachment" "read" {
  for_each = local.roles

  role       = aws_iam_role.this[each.key].name
  policy_arn = aws_iam_policy.read.arn
}

resource "aws_iam_role_policy" "reach" {
  for_each = { for role, statements in local.reach : role => statements if length(statements) > 0 }

  name   = "reach"
  role   = aws_iam_role.this[each.key].name
  policy = jsonencode({ Version = "2012-10-17", Statement = each.value })
}

resource "aws_iam_policy" "guardrails" {
  count = var.collector ? 1 : 0

  name   = "unmoor-guardrails"
  policy = jsonencode({ Version = "2012-10-17", Statement = local.guardrails })
}

resource "aws_iam_role_policy_attachment" "guardrails" {
  count = var.collector ? 1 : 0

  role       = aws_iam_role.this["collector"].name
  policy_arn = aws_iam_policy.guardrails[0].arn
}

resource "aws_iam_role_policy" "changes" {
  count = var.collector ? 1 : 0

  name   = "changes"
  role   = aws_iam_role.this["collector"].name
  policy = jsonencode({ Version = "2012-10-17", Statement = local.changes })

  # No change is ever allowed without its limits.
  depends_on = [aws_iam_role_policy_attachment.guardrails]
}
