# Stands in for terraform-aws-modules/alb/aws: listeners that take a certificate, and outputs that do not wait for them.

variable "release" {}
variable "name" { default = null }
variable "subnets" { default = [] }
variable "https_listeners" { default = [] }

resource "aws_lb" "this" {
  name    = var.name
  subnets = var.subnets
}

resource "aws_lb_listener" "frontend_https" {
  count = length(var.https_listeners)

  load_balancer_arn = aws_lb.this.arn
  protocol          = "HTTPS"
  port              = var.https_listeners[count.index].port
  certificate_arn   = var.https_listeners[count.index].certificate_arn

  default_action {
    type = "fixed-response"

    fixed_response {
      content_type = "text/plain"
      status_code  = "404"
    }
  }
}

output "lb_dns_name" { value = aws_lb.this.dns_name }
output "lb_zone_id" { value = aws_lb.this.zone_id }
