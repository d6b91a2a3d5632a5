terraform {
  required_version = ">= 1.7"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.0"
    }
  }
}

provider "aws" {
  region = "us-east-1"
}

data "terraform_remote_state" "network" {
  backend = "s3"
  config = {
    bucket = "example-state"
    key    = "network.tfstate"
    region = "us-east-1"
  }
}

resource "aws_lb" "shop" {
  name    = "shop"
  subnets = [data.terraform_remote_state.network.outputs.subnet_ids]
}

resource "aws_lb_listener" "https" {
  load_balancer_arn = aws_lb.shop.arn
  port              = 443
  protocol          = "HTTPS"
  certificate_arn   = aws_acm_certificate.shop.arn

  default_action {
    type = "fixed-response"

    fixed_response {
      content_type = "text/plain"
    }
  }
}

module "admin" {
  source  = "terraform-aws-modules/security-group/aws"
  version = "5.1.2"

  name   = "admin"
  vpc_id = data.terraform_remote_state.network.vpc_id

  ingress_prefix_list_ids = ["pl-0a1b2c3d"]
  ingress_with_cidr_blocks = [
    { rule = "ssh-tcp", description = "From the office" },
  ]
}

resource "aws_s3_bucket" "invoices" {
  bucket = "example-invoices"

  versioning {
    enabled = true
  }
}
