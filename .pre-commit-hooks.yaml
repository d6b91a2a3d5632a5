- id: tffix
  name: tffix
  description: Fix Terraform, OpenTofu, Terragrunt and Pulumi code in place
  entry: tffix
  language: rust
  files: &files (^|/)(terragrunt\.hcl|[^./#][^/]*\.(tf|tofu)(\.json)?|[^/]+\.(ts|tsx|mts|cts|js|jsx|mjs|cjs|py|go|cs|java|ya?ml))$
  # A fix may edit the siblings of a file, so two processes must not share a module.
  require_serial: true

- id: tffix-check
  name: tffix --check
  description: Fail on what tffix would fix or report, and change nothing
  entry: tffix --check
  language: rust
  files: *files
  require_serial: true
