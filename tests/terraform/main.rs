//! Proves recipes against real Terraform, the real AWS provider and an emulated AWS on loopback.
//!
//! Most tests apply the old code, fix it, plan, apply and plan again. They are ignored by plain `cargo test`;
//! `.ci/terraform` installs what they need and runs them. See docs/terraform-suite.md.

mod lab;
mod plan;
mod workspace;

mod acm;
mod examples;
mod generated;
mod network_acl;
mod prefix_list;
mod remote_state;
mod upgrade;
