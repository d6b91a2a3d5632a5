//! Rules that rely on prefix lists alone leave the security group module, whose stand-in is in `stand-ins/`.

use crate::lab::{AWS_6, Cli, OPENTOFU, TERRAFORM};
use crate::plan::Plan;
use crate::workspace::Workspace;

const INVALID_CIDR: &str = "is not a valid CIDR block";

/// Every change that creates a rule in the root.
fn new_rules(plan: &Plan) -> usize {
    plan.changes().iter().filter(|change| change.starts_with("create aws_security_group_rule.")).count()
}

#[test]
#[ignore = "run .ci/terraform"]
fn broken_rules_apply() {
    for (fixture, args) in [("prefix-list-broken", &["--migrate"][..]), ("prefix-list-empty-split", &[])] {
        let mut workspace = Workspace::of(fixture);
        workspace.terraform(&["plan"]).failed_with(INVALID_CIDR);
        workspace.fix(args);
        assert_eq!(new_rules(&workspace.plan()), 1);
        workspace.settle();
    }
}

fn live_rules_move(cli: Cli) {
    let mut workspace = Workspace::of("prefix-list-live");
    workspace.using(cli, AWS_6).apply();
    workspace.fix(&["--migrate"]);
    workspace.plan().expect(0, &[]);
    workspace.settle();

    // The point of moving: the release that stops passing prefix lists takes no rule's only source.
    for file in ["main.tf", "more.tf"] {
        workspace.replace(file, "5.1.2", "5.2.0");
    }
    workspace.plan().expect(0, &["delete+create module.last.aws_security_group_rule.egress_with_cidr_blocks[0]"]);
}

#[test]
#[ignore = "run .ci/terraform"]
fn live_rules_move_on_terraform() {
    live_rules_move(TERRAFORM);
}

#[test]
#[ignore = "run .ci/terraform"]
fn live_rules_move_on_opentofu() {
    live_rules_move(OPENTOFU);
}

#[test]
#[ignore = "run .ci/terraform"]
fn rules_listed_in_a_map_are_created() {
    let mut workspace = Workspace::of("prefix-list-map");
    workspace.apply();
    workspace.fix(&["--migrate"]);
    let plan = workspace.plan();
    assert_eq!((new_rules(&plan), plan.changes().len()), (2, 2), "{}", plan.text);
    workspace.settle();
}
