//! Which versions a module runs on, and upgrades.

use tffix::module::{Range, Version};

use crate::project::Project;

const EIP: &str = "resource \"aws_eip\" \"a\" {\n  vpc = true\n}\n";
const DATABASE: &str = "resource \"aws_db_instance\" \"a\" {\n  count = 2\n}\n\noutput \"ids\" {\n  value = [for db in aws_db_instance.a : db.id]\n}\n";

fn requiring(constraint: &str) -> String {
    format!("terraform {{\n  required_providers {{\n    aws = {{ version = \"{constraint}\" }}\n  }}\n}}\n")
}

fn lock(version: &str) -> String {
    format!("provider \"registry.terraform.io/hashicorp/aws\" {{\n  version = \"{version}\"\n}}\n")
}

#[test]
fn constraints_are_ranges() {
    for (constraint, low, high) in [
        ("~> 1.2", [1, 2, 0], [2, 0, 0]),
        ("~>1.2.3", [1, 2, 3], [1, 3, 0]),
        ("1.2", [1, 2, 0], [1, 2, 1]),
        ("> 1, <= 2.1, != 1.5", [1, 0, 1], [2, 1, 1]),
        ("= v3.0.0-beta1", [3, 0, 0], [3, 0, 1]),
    ] {
        assert_eq!(Range::parse(constraint), Ok(Range { low: Version(low), high: Version(high) }), "{constraint}");
    }
    assert!(["", "latest", ">= 1.2.3.4", "4294967295"].iter().all(|constraint| Range::parse(constraint).is_err()));
}

#[test]
fn a_fix_is_written_only_where_every_allowed_version_accepts_it() {
    for (constraint, locked, arguments, is_fixed) in [
        (None, None, "", false),
        (None, None, "--target aws=6", true),
        (Some(">= 4.0"), None, "", false),
        (Some(">= 4.0"), Some("5.100.0"), "", true),
        (Some("~> 5.0"), None, "", true),
        (Some("~> 5.0"), Some("4.67.0"), "", true),
        (Some("~> 4.0"), None, "--target aws=6", false),
        (Some("~> 4.0"), None, "--target aws=6 --migrate", true),
    ] {
        let project =
            Project::new(&[("main.tf", EIP), ("versions.tf", &constraint.map(requiring).unwrap_or_default())]);
        locked.iter().for_each(|version| project.write(".terraform.lock.hcl", lock(version)));
        project.run(arguments).exits(0);
        assert_eq!(project.read("main.tf") != EIP, is_fixed, "{constraint:?} {locked:?} {arguments}");
    }
}

#[test]
fn crossing_needs_proof_of_the_old_version_and_happens_once() {
    let upgrade = "--migrate --target aws=6";
    let unproven = Project::new(&[("main.tf", DATABASE), ("versions.tf", &requiring(">= 4.0"))]);
    unproven.run(upgrade).exits(0).says("nothing proves");
    assert_eq!(unproven.read("main.tf"), DATABASE);

    let by_lock = Project::new(&[
        ("main.tf", DATABASE),
        ("versions.tf", &requiring(">= 4.0")),
        (".terraform.lock.hcl", &lock("4.67.0")),
    ]);
    by_lock.run(&format!("{upgrade} versions.tf")).exits(0).says("init -upgrade");
    assert_eq!(by_lock.read("main.tf"), DATABASE.replace("db.id", "db.identifier"));
    assert_eq!(
        (by_lock.read("versions.tf"), by_lock.read(".terraform.lock.hcl")),
        (requiring(">= 6.0"), lock("4.67.0"))
    );
    by_lock.run(&format!("{upgrade} --check")).exits(0);

    let root = requiring("~> 4.0") + "module \"db\" {\n  source = \"./db\"\n}\n";
    let by_caller = Project::new(&[("main.tf", &root), ("db/main.tf", DATABASE)]);
    by_caller.run(upgrade).exits(0);
    assert!(by_caller.read("db/main.tf").contains("db.identifier") && by_caller.read("main.tf").contains("~> 6.0"));
}

#[test]
fn only_the_command_line_vouches_for_the_old_version_or_for_generated_code() {
    let server = "resource \"aws_transfer_server\" \"a\" {\n  endpoint_type = \"\"\n}\n";
    let project = Project::new(&[("main.tf", DATABASE), ("server.tf", server), ("versions.tf", &requiring("~> 6.0"))]);
    project.write("tffix.toml", "select = [\"aws5/*\", \"aws5/db-instance-id\", \"generated/*\"]\n");
    project.run("--migrate --target aws=6").exits(0).says("Nothing to fix").says("endpoint_type");
    project.run("--migrate --select aws5/*").exits(0).says("Nothing to fix");
    project.run("--select aws5/db-instance-id,generated/*").exits(0).says("in 2 files");
}

#[test]
fn a_floor_rises_only_for_what_is_written() {
    let call = "module \"a\" {\n  source = \"terraform-aws-modules/security-group/aws\"\n  version = \"5.1.2\"\n  \
        ingress_prefix_list_ids = [\"pl-1\"]\n  ingress_with_cidr_blocks = [{ rule = \"ssh-tcp\" }]\n}\n";
    let project =
        Project::new(&[("main.tf", call), ("versions.tf", "terraform {\n  required_version = \">= 1.0\"\n}\n")]);
    project.run("--target terraform=1.9").exits(0).says("Nothing to fix");
    project.run("--target terraform=1.9 --migrate").exits(0);
    assert!(project.read("versions.tf").contains(">= 1.3"));
}

#[test]
fn an_upgrade_lands_whole_or_not_at_all() {
    let (main, json) =
        (requiring("~> 4.0") + EIP + DATABASE, r#"{ "output": { "a": { "value": "${aws_db_instance.a[0].id}" } } }"#);
    let project = Project::new(&[("main.tf", &main), ("more.tf.json", json)]);
    project.run("--migrate --target aws=6").exits(0).says("whole or not at all");
    assert_eq!(project.read("main.tf"), main);
}

#[test]
fn syntax_is_evidence_of_the_terraform_version() {
    let list = "resource \"aws_db_subnet_group\" \"a\" {\n  subnet_ids = \"${var.ids}\"\n}\n";
    let floor = "terraform {\n  required_version = \">= 0.11\"\n}\n";
    let map_as_block = "resource \"aws_vpc\" \"a\" {\n  tags {\n    \"a.b\" = \"c\"\n  }\n}\n";
    for (other, pin, is_legacy) in [
        ("variable \"ids\" {\n  type = \"list\"\n}\n".to_owned(), "", false),
        (floor.to_owned(), "", false),
        (floor.to_owned(), "0.11.14\n", true),
        (map_as_block.to_owned(), "", true),
        (format!("{floor}locals {{\n  a = var.ids\n}}\n"), "0.11.14\n", false),
        (floor.replace(">= 0.11", "= 0.11.14") + "locals {\n  a = var.ids\n}\n", "", false),
    ] {
        let project = Project::new(&[("main.tf", list), ("other.tf", &other), (".terraform-version", pin)]);
        assert_eq!(project.run("--check").code == 1, is_legacy, "{other}{pin}");
    }
}
