//! Lists from remote state, which need brackets on Terraform 0.11 and must not have them later.

use crate::lab::{AWS_2, AWS_6, OPENTOFU, TERRAFORM, TERRAFORM_0_11};
use crate::workspace::Workspace;

#[test]
#[ignore = "run .ci/terraform"]
fn lists_plan_on_terraform_0_11() {
    let mut workspace = Workspace::of("remote-state-0.11");
    workspace.using(TERRAFORM_0_11, AWS_2).in_root("net").apply();
    workspace.in_root("app").terraform(&["plan"]).failed_with("should be a list");
    workspace.fix(&[]);
    // This version has no plan in JSON.
    let plan = workspace.terraform(&["plan"]).succeeded().stdout;
    assert!(plan.contains("Plan: 3 to add, 0 to change, 0 to destroy"), "{plan}");
}

#[test]
#[ignore = "run .ci/terraform"]
fn lists_plan_on_terraform_and_opentofu() {
    for cli in [TERRAFORM, OPENTOFU] {
        let mut workspace = Workspace::of("remote-state");
        workspace.using(cli, AWS_6).in_root("net").apply();
        workspace.in_root("app").terraform(&["plan"]).failed_with("Unsupported attribute");
        workspace.fix(&[]);
        let plan = workspace.plan();
        let cidrs = |name| plan.after(&format!("aws_security_group_rule.{name}"))["cidr_blocks"].to_string();
        for name in ["no_outputs", "list_in_list", "also_right"] {
            assert_eq!(cidrs(name), r#"["10.0.0.0/8","172.16.0.0/12"]"#);
        }
        for name in ["string_for_list", "already_right"] {
            assert_eq!(cidrs(name), r#"["192.0.2.0/24"]"#);
        }
    }
}
