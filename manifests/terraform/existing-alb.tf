# An ALB that Terraform owns and Braid adds routes to. See docs/existing-alb.md. This file has not been applied to real AWS.
#
# Braid changes nothing that is declared here, so the plan stays empty. Keep your own rules out of its range of priorities.

variable "vpc_id" { type = string }
variable "subnet_ids" { type = list(string) }
variable "certificate_arn" { type = string }

variable "braid_role_name" {
  description = "The IAM role of Braid's controller."
  type        = string
}

resource "aws_security_group" "alb" {
  name   = "public-alb"
  vpc_id = var.vpc_id
}

resource "aws_vpc_security_group_ingress_rule" "clients" {
  for_each          = toset(["80", "443"])
  security_group_id = aws_security_group.alb.id
  cidr_ipv4         = "0.0.0.0/0"
  ip_protocol       = "tcp"
  from_port         = tonumber(each.key)
  to_port           = tonumber(each.key)
}

# Braid opens the targets' security groups to this one, but the way out is yours to open.
resource "aws_vpc_security_group_egress_rule" "targets" {
  security_group_id = aws_security_group.alb.id
  cidr_ipv4         = "0.0.0.0/0"
  ip_protocol       = "-1"
}

resource "aws_lb" "public" {
  name               = "public"
  load_balancer_type = "application"
  subnets            = var.subnet_ids
  security_groups    = [aws_security_group.alb.id]
  tags               = { Name = "public" }
}

resource "aws_lb_listener" "http" {
  load_balancer_arn = aws_lb.public.arn
  port              = 80
  protocol          = "HTTP"

  default_action {
    type = "redirect"
    redirect {
      protocol    = "HTTPS"
      port        = "443"
      status_code = "HTTP_301"
    }
  }
}

resource "aws_lb_listener" "https" {
  load_balancer_arn = aws_lb.public.arn
  port              = 443
  protocol          = "HTTPS"
  ssl_policy        = "ELBSecurityPolicy-TLS13-1-2-2021-06"
  certificate_arn   = var.certificate_arn

  default_action {
    type = "fixed-response"
    fixed_response {
      content_type = "text/plain"
      status_code  = "404"
    }
  }
}

resource "aws_iam_role_policy" "braid" {
  name   = "braid-on-${aws_lb.public.name}"
  role   = var.braid_role_name
  policy = replace(file("${path.module}/../iam-policy-existing.json"), "ALB_NAME", aws_lb.public.name)
}

# terraform output -raw ingress_group | kubectl apply -f -
output "ingress_group" {
  value = yamlencode({
    apiVersion = "ingressbraid.io/v1alpha1"
    kind       = "IngressGroup"
    metadata   = { name = "public" }
    spec = {
      alb = { existing = { arn = aws_lb.public.arn, priorities = { from = 1000, to = 1999 } } }
    }
  })
}
