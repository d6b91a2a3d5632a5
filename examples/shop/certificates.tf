resource "aws_acm_certificate" "shop" {
  domain_name       = "shop.example.com"
  validation_method = "DNS"
}

resource "aws_acm_certificate_validation" "shop" {
  certificate_arn = aws_acm_certificate.shop.arn
}

# Issued by the payment provider, then imported.
resource "aws_acm_certificate" "payments" {
  domain_name       = "pay.example.com"
  validation_method = "NONE"
}
