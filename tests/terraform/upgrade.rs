//! Arguments that became resources: applied on an older provider, fixed, and planned on the newest.
//!
//! The comments in each fixture add up to its number of imports. Redshift and core networks are only validated, in
//! `examples`: moto has no core network policies, and describes a cluster in a way that the provider rejects.

use crate::lab::{AWS_3, AWS_4, AWS_5, AWS_6, Cli, OPENTOFU, Provider, TERRAFORM};
use crate::workspace::Workspace;

const TO_AWS_6: &[&str] = &["--migrate", "--target", "aws=6"];

fn applied(fixture: &str, cli: Cli, provider: Provider) -> Workspace {
    let mut workspace = Workspace::of(fixture);
    workspace.using(cli, provider).apply();
    workspace
}

/// Fixes the code for the newest provider, which must have no error and no warning for it. Returns what tffix said.
#[track_caller]
fn upgrade(workspace: &mut Workspace, cli: Cli) -> String {
    let said = workspace.fix(TO_AWS_6);
    let diagnostics = workspace.using(cli, AWS_6).validate();
    assert!(diagnostics.is_empty(), "{said}{diagnostics:#?}");
    said
}

#[test]
#[ignore = "run .ci/terraform"]
fn three_majors_in_one_run() {
    let mut workspace = applied("upgrade-from-3", TERRAFORM, AWS_3);
    upgrade(&mut workspace, TERRAFORM);
    workspace.plan().expect(2, &[]);
    workspace.settle();
}

fn buckets_are_adopted(fixture: &str, cli: Cli, imports: usize) {
    let mut workspace = applied(fixture, cli, AWS_3);
    upgrade(&mut workspace, cli);
    let plan = workspace.plan();
    plan.expect(imports, &[]);
    plan.expect_same_outputs();
    workspace.settle();
}

#[test]
#[ignore = "run .ci/terraform"]
fn literal_bucket_settings_are_adopted() {
    buckets_are_adopted("s3-literal", TERRAFORM, 13);
}

#[test]
#[ignore = "run .ci/terraform"]
fn computed_bucket_settings_are_adopted_by_terraform() {
    buckets_are_adopted("s3-computed", TERRAFORM, 12);
}

#[test]
#[ignore = "run .ci/terraform"]
fn computed_bucket_settings_are_adopted_by_opentofu() {
    buckets_are_adopted("s3-computed", OPENTOFU, 12);
}

#[test]
#[ignore = "run .ci/terraform"]
fn buckets_in_child_modules_adopt_only_what_exists() {
    let mut workspace = applied("s3-modules", TERRAFORM, AWS_3);
    upgrade(&mut workspace, TERRAFORM);
    workspace.replace("main.tf", "origins = []", r#"origins = ["https://example.org"]"#);
    workspace.adopt();
    workspace.plan().expect(5, &["create module.backups.aws_s3_bucket_cors_configuration.this[0]"]);
    workspace.settle();
}

#[test]
#[ignore = "run .ci/terraform"]
fn grants_and_the_payer_stay_the_same() {
    let mut workspace = applied("s3-grants", TERRAFORM, AWS_3);
    upgrade(&mut workspace, TERRAFORM);
    let plan = workspace.plan();
    // moto gives the account one id and the owner of its buckets another, and never tells who pays.
    plan.expect(
        3,
        &[
            "update aws_s3_bucket_acl.granted[0]: access_control_policy",
            "update aws_s3_bucket_acl.shared: access_control_policy",
            "update aws_s3_bucket_request_payment_configuration.datasets: payer",
        ],
    );
    assert_eq!(plan.after("aws_s3_bucket_request_payment_configuration.datasets")["payer"], "Requester");
    for address in ["aws_s3_bucket_acl.granted[0]", "aws_s3_bucket_acl.shared"] {
        let [before, after] = ["before", "after"].map(|side| &plan.change(address)[side]["access_control_policy"][0]);
        assert_eq!(before["grant"], after["grant"]);
    }
}

#[test]
#[ignore = "run .ci/terraform"]
fn what_only_the_state_knows_is_announced_and_updated_in_place() {
    let mut workspace = applied("s3-state-only", TERRAFORM, AWS_3);
    let said = upgrade(&mut workspace, TERRAFORM);
    assert!(said.contains("only the state can tell") && said.contains("only the state has the id"), "{said}");
    workspace.plan().expect(
        3,
        &[
            "forget aws_s3_bucket_object.readme",
            "update aws_s3_bucket_lifecycle_configuration.drafts: rule",
            "update aws_s3_bucket_versioning.drafts: versioning_configuration",
            "update aws_s3_object.readme: content, force_destroy, version_id",
        ],
    );
    workspace.settle();
}

#[test]
#[ignore = "run .ci/terraform"]
fn capacity_providers_and_rotation_are_adopted() {
    let mut workspace = Workspace::of("split-from-4");
    // moto rotates only a secret that has a value.
    workspace.replace("main.tf", "rotation_lambda_arn", "# rotation_lambda_arn");
    workspace.using(TERRAFORM, AWS_4).apply();
    workspace.replace("main.tf", "# rotation_lambda_arn", "rotation_lambda_arn");
    workspace.apply();
    upgrade(&mut workspace, TERRAFORM);
    workspace.plan().expect(2, &["update aws_secretsmanager_secret_rotation.database: rotate_immediately"]);
    workspace.settle();
}

#[test]
#[ignore = "run .ci/terraform"]
fn roles_stages_and_detectors_are_adopted() {
    let mut workspace = applied("split-from-5", TERRAFORM, AWS_5);
    upgrade(&mut workspace, TERRAFORM);
    let plan = workspace.plan();
    // The provider cannot import a detector's feature.
    plan.expect(13, &["create aws_guardduty_detector_feature.main_s3_logs"]);
    plan.expect_same_outputs();
    workspace.settle();
}

#[test]
#[ignore = "run .ci/terraform"]
fn roles_still_lose_policies_added_elsewhere() {
    let mut workspace = Workspace::of("split-from-5");
    upgrade(&mut workspace, TERRAFORM);
    // As a new workspace does, which also proves the order of creation.
    workspace.write("tffix_imports.tf", "");
    workspace.apply();
    workspace.write(
        "elsewhere/main.tf",
        r#"provider "aws" {
}
resource "aws_iam_role_policy" "stray" {
  role   = "bare"
  policy = jsonencode({ Version = "2012-10-17", Statement = [{ Effect = "Allow", Action = "*", Resource = "*" }] })
}
resource "aws_iam_role_policy_attachment" "stray" {
  role       = "bare"
  policy_arn = "arn:aws:iam::123456789012:policy/read"
}
"#,
    );
    workspace.in_root("elsewhere").apply();
    workspace.in_root("").plan().expect(
        0,
        &[
            "update aws_iam_role_policies_exclusive.bare: policy_names",
            "update aws_iam_role_policy_attachments_exclusive.bare: policy_arns",
        ],
    );
}
