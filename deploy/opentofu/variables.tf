variable "irsa_provider_arn" {
  description = "The OIDC provider of the cluster that runs the chart, to reach the roles by IRSA."
  type        = string
  default     = null
}

variable "pod_identity_cluster" {
  description = "The name of the EKS cluster that runs the chart, to reach the roles by Pod Identity."
  type        = string
  default     = null
}

variable "hub_account" {
  description = "In a member account, the account whose roles of the same names may assume these."
  type        = string
  default     = null
}

variable "member_accounts" {
  description = "The accounts in which these roles may assume those of the same names. [\"*\"] also lets them list the organization."
  type        = list(string)
  default     = []
}

variable "namespace" {
  description = "The chart's namespace."
  type        = string
  default     = "unmoor"
}

variable "collector" {
  description = "Whether to make the role that deletes. Without it, the account can only be scanned."
  type        = bool
  default     = true
}

variable "delete_data" {
  description = "none, basic (volumes, snapshots and log groups) or all."
  type        = string
  default     = "none"

  validation {
    condition     = contains(["none", "basic", "all"], var.delete_data)
    error_message = "delete_data must be none, basic or all."
  }
}

variable "stop_machines" {
  description = "Whether `unmoor nodes` may stop machines, through the collector's role."
  type        = bool
  default     = false
}

variable "regions" {
  description = "The only regions in which the collector may change anything. Empty means all."
  type        = list(string)
  default     = []
}

variable "keep_tags" {
  description = "The tags, as KEY or KEY=VALUE, that keep a resource as unmoor.dev/keep does."
  type        = list(string)
  default     = []
}

variable "ledger_bucket" {
  description = "The bucket of the ledger, if that is in S3."
  type        = string
  default     = null
}
