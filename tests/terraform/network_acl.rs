//! Inline network ACL rules become resources.
//!
//! No fixture has an ICMP rule: moto drops its type and code, so it would plan a false replacement.

use std::process::Command;

use crate::lab::{AWS_4, AWS_5, AWS_6, Cli, OPENTOFU, TERRAFORM, TERRAFORM_1_5};
use crate::workspace::{Printed, Workspace};

/// The sum of the counts that the comments in `acl-forms` give.
const RULES_IN_EVERY_FORM: usize = 28;

fn every_form_is_adopted(cli: Cli) {
    let mut workspace = Workspace::of("acl-forms");
    workspace.using(cli, AWS_6).apply();
    workspace.fix(&["--migrate"]);
    workspace.plan().expect(RULES_IN_EVERY_FORM, &[]);
    workspace.settle();
}

#[test]
#[ignore = "run .ci/terraform"]
fn every_form_is_adopted_by_terraform() {
    every_form_is_adopted(TERRAFORM);
}

#[test]
#[ignore = "run .ci/terraform"]
fn every_form_is_adopted_by_opentofu() {
    every_form_is_adopted(OPENTOFU);
}

#[test]
#[ignore = "run .ci/terraform"]
fn terraform_1_5_adopts_through_literal_ids() {
    let mut workspace = Workspace::of("acl-forms");
    workspace.write("versions.tf", "terraform {\n  required_version = \">= 1.5\"\n}\n");
    workspace.using(TERRAFORM_1_5, AWS_5).apply();
    assert!(workspace.fix(&["--migrate"]).contains("tffix imports"));
    workspace.adopt();
    workspace.plan().expect(RULES_IN_EVERY_FORM, &[]);
    workspace.settle();
}

#[test]
#[ignore = "run .ci/terraform"]
fn one_added_rule_plans_as_one_addition() {
    let mut workspace = Workspace::of("acl-list");
    workspace.apply();
    // Put first, so that keys taken from positions would shift.
    let add_port = |workspace: &Workspace| workspace.replace("main.tf", "[80, 443]", "[22, 80, 443]");

    add_port(&workspace);
    assert!(workspace.plan().text.contains("- rule_no"), "inline rules no longer remove and add their neighbours");
    workspace.replace("main.tf", "[22, 80, 443]", "[80, 443]");

    workspace.fix(&["--migrate"]);
    workspace.plan().expect(2, &[]);
    workspace.settle();
    workspace.write("tffix_imports.tf", "");
    add_port(&workspace);
    workspace.plan().expect(0, &[r#"create aws_network_acl_rule.web_ingress["22"]"#]);
}

#[test]
#[ignore = "run .ci/terraform"]
fn child_modules_adopt_only_what_exists() {
    let mut workspace = Workspace::of("acl-modules");
    workspace.apply();
    assert!(workspace.fix(&["--migrate"]).contains("tffix imports"));
    workspace.replace("acl/main.tf", "[80, 443]", "[80, 443, 8443]");
    workspace.adopt();
    let added =
        ["blue", "green"].map(|key| format!(r#"create module.acl["{key}"].aws_network_acl_rule.this_ingress["102"]"#));
    workspace.plan().expect(4, &added.each_ref().map(String::as_str));
    workspace.settle();
}

#[test]
#[ignore = "run .ci/terraform"]
fn a_new_workspace_has_nothing_to_import() {
    let mut workspace = Workspace::of("acl-modules");
    workspace.fix(&["--migrate"]);
    assert_eq!(workspace.imports(&[]), "");
    workspace.settle();
}

#[test]
#[ignore = "run .ci/terraform"]
fn import_commands_run_in_a_shell() {
    let mut workspace = Workspace::of("acl-modules");
    workspace.using(TERRAFORM_1_5, AWS_4).apply();
    workspace.fix(&["--migrate"]);
    let commands = workspace.imports(&["--commands"]);
    // The shell undoes the quoting, and hands back each command's words.
    let script = format!("terraform() {{ printf '%s\\t' \"$@\"; echo; }}\n{commands}");
    let words = Printed::from(Command::new("sh").args(["-c", &script]).output().unwrap()).succeeded().stdout;
    assert_eq!(words.lines().count(), 4, "{commands}");
    for line in words.lines() {
        workspace.terraform(&line.split_terminator('\t').collect::<Vec<_>>()).succeeded();
    }
    workspace.plan().expect(0, &[]);
}
