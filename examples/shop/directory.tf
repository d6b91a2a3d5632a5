variable "directory" {
  type    = map(string)
  default = { group = "sg-0a1b2c3d" }
}

resource "aws_security_group_rule" "ldaps" {
  security_group_id = var.directory.group
  type              = "ingress"
  protocol          = "tcp"
  from_port         = 636
  to_port           = 636
  prefix_list_ids   = ["pl-0a1b2c3d"]
  cidr_blocks       = split(",", lookup(var.directory, "cidrs", ""))
}
