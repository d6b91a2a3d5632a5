# Stands in for terraform-aws-modules/security-group/aws, with its inputs, defaults and rule addresses.
# The call's `version` arrives as `release`, and decides what an entry without CIDR blocks becomes.

variable "release" { type = string }
variable "create" { default = true }
variable "name" { default = null }
variable "description" { default = "Security Group managed by Terraform" }
variable "vpc_id" { default = null }
variable "ingress_cidr_blocks" { default = [] }
variable "egress_cidr_blocks" { default = ["0.0.0.0/0"] }
variable "ingress_prefix_list_ids" { default = [] }
variable "egress_prefix_list_ids" { default = [] }

variable "ingress_with_cidr_blocks" {
  type    = list(map(string))
  default = []
}

variable "egress_with_cidr_blocks" {
  type    = list(map(string))
  default = []
}

locals {
  # 4.17.1 becomes 4017001.
  release             = tonumber(join("", formatlist("%03d", regex("(\\d+)\\.(\\d+)\\.(\\d+)", var.release))))
  keeps_empty_cidr    = local.release < 4017001
  passes_prefix_lists = local.release < 5002000

  named_rules = {
    ssh-tcp       = { from_port = 22, to_port = 22, protocol = "tcp" }
    https-443-tcp = { from_port = 443, to_port = 443, protocol = "tcp" }
  }

  ingress = [for entry in var.ingress_with_cidr_blocks : merge(
    { description = "Ingress Rule", cidr_blocks = join(",", var.ingress_cidr_blocks) },
    try(local.named_rules[entry.rule], {}),
    entry,
  )]

  egress = [for entry in var.egress_with_cidr_blocks : merge(
    { description = "Egress Rule", cidr_blocks = join(",", var.egress_cidr_blocks) },
    try(local.named_rules[entry.rule], {}),
    entry,
  )]
}

resource "aws_security_group" "this_name_prefix" {
  count = var.create ? 1 : 0

  name_prefix = "${var.name}-"
  description = var.description
  vpc_id      = var.vpc_id
}

resource "aws_security_group_rule" "ingress_with_cidr_blocks" {
  count = var.create ? length(var.ingress_with_cidr_blocks) : 0

  security_group_id = aws_security_group.this_name_prefix[0].id
  type              = "ingress"
  description       = local.ingress[count.index].description
  from_port         = local.ingress[count.index].from_port
  to_port           = local.ingress[count.index].to_port
  protocol          = local.ingress[count.index].protocol
  cidr_blocks       = [for cidr in split(",", local.ingress[count.index].cidr_blocks) : cidr if cidr != "" || local.keeps_empty_cidr]
  prefix_list_ids   = local.passes_prefix_lists ? var.ingress_prefix_list_ids : null
}

resource "aws_security_group_rule" "egress_with_cidr_blocks" {
  count = var.create ? length(var.egress_with_cidr_blocks) : 0

  security_group_id = aws_security_group.this_name_prefix[0].id
  type              = "egress"
  description       = local.egress[count.index].description
  from_port         = local.egress[count.index].from_port
  to_port           = local.egress[count.index].to_port
  protocol          = local.egress[count.index].protocol
  cidr_blocks       = [for cidr in split(",", local.egress[count.index].cidr_blocks) : cidr if cidr != "" || local.keeps_empty_cidr]
  prefix_list_ids   = local.passes_prefix_lists ? var.egress_prefix_list_ids : null
}

output "security_group_id" {
  value = try(aws_security_group.this_name_prefix[0].id, "")
}
