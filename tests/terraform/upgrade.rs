//! Arguments that became resources: applied on an older provider, fixed, and planned on the newest.

use crate::lab::{AWS_3, AWS_6, Provider, TERRAFORM};
use crate::workspace::Workspace;

/// The fixture, live on the old provider and fixed for the newest, where it has no error and no warning.
fn upgraded(fixture: &str, old: Provider) -> Workspace {
    let mut workspace = Workspace::of(fixture);
    workspace.using(TERRAFORM, old).apply();
    workspace.fix(&["--migrate", "--target", "aws=6"]);
    let diagnostics = workspace.using(TERRAFORM, AWS_6).validate();
    assert!(diagnostics.is_empty(), "{diagnostics:#?}");
    workspace
}

#[test]
#[ignore = "run .ci/terraform"]
fn three_majors_in_one_run() {
    let mut workspace = upgraded("upgrade-from-3", AWS_3);
    workspace.plan().expect(2, &[]);
    workspace.settle();
}
