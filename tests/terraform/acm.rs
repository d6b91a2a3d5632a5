//! Certificates: the imported, the not yet issued, and the cycle through a load balancer module.

use crate::workspace::Workspace;

#[test]
#[ignore = "run .ci/terraform"]
fn an_imported_certificate_validates() {
    let mut workspace = Workspace::of("acm-imported");
    workspace.terraform(&["validate"]).failed_with("got NONE");
    workspace.fix(&[]);
    workspace.terraform(&["validate"]).succeeded();
}

#[test]
#[ignore = "run .ci/terraform"]
fn a_live_listener_waits_for_validation_and_plans_no_change() {
    let mut workspace = Workspace::of("acm-listener");
    workspace.apply();
    workspace.fix(&[]);
    assert!(workspace.read("main.tf").contains("aws_acm_certificate_validation.site.certificate_arn"));
    workspace.plan().expect(0, &[]);
}

#[test]
#[ignore = "run .ci/terraform"]
fn a_cycle_through_a_module_is_gone() {
    let mut workspace = Workspace::of("acm-module-cycle");
    workspace.terraform(&["validate"]).failed_with("Cycle");
    workspace.fix(&[]);
    workspace.apply();
    workspace.plan().expect(0, &[]);
}
