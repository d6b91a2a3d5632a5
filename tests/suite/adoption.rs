//! `tffix_imports.tf` and `tffix imports`.

use serde_json::{Value, json};

use crate::project::{ACL, Project};

#[test]
fn the_imports_file_is_added_to() {
    let project = Project::new(&[("main.tf", ACL), ("tffix_imports.tf", "# Mine.")]);
    project.run("--migrate").exits(0);
    assert!(project.read("tffix_imports.tf").starts_with("# Mine.\n\nimport {\n"));
}

#[test]
fn migrating_restored_code_again_gives_the_same_files() {
    let project = Project::new(&[("main.tf", ACL)]);
    project.run("--migrate").exits(0);
    let first = (project.read("main.tf"), project.read("tffix_imports.tf"));
    project.write("main.tf", ACL);
    project.run("--migrate").exits(0);
    assert_eq!((project.read("main.tf"), project.read("tffix_imports.tf")), first);
}

#[test]
fn import_blocks_take_only_the_forms_that_the_version_has() {
    let counted = ACL.replace("  vpc_id", "  count  = 2\n  vpc_id");
    for (version, acl, advice) in [
        ("1.4", ACL, "--commands"),
        ("1.5", ACL, "tffix imports - >"),
        ("1.6", ACL, "Delete tffix_imports.tf"),
        ("1.6", &counted, "tffix imports - >"),
        ("1.7", &counted, "Delete tffix_imports.tf"),
    ] {
        let project =
            Project::new(&[("main.tf", &format!("terraform {{\n  required_version = \">= {version}\"\n}}\n{acl}"))]);
        project.run("--migrate").exits(0).says(advice);
        assert_eq!(project.path("tffix_imports.tf").exists(), advice.starts_with("Delete"));
    }
}

fn plan(stored: &[Value]) -> String {
    let create = |key: &str, number: u32| {
        let after = json!({ "network_acl_id": "acl-1", "rule_number": number, "protocol": "tcp", "egress": false, "cidr_block": "secret" });
        json!({ "address": format!("module.a[\"it's\"].aws_network_acl_rule.a[\"{key}\"]"), "type": "aws_network_acl_rule", "change": { "actions": ["create"], "after": after } })
    };
    let state = json!({ "values": { "root_module": { "child_modules": [{ "resources": stored }] } } });
    json!({ "planned_values": {}, "resource_changes": [create("old", 100), create("added", 200)], "prior_state": state }).to_string()
}

fn stored(kind: &str, values: Value) -> Value {
    json!({ "mode": "managed", "type": kind, "values": values })
}

#[test]
fn only_what_exists_and_has_no_other_owner_is_imported() {
    let (project, acl) = (
        Project::new(&[]),
        stored(
            "aws_network_acl",
            json!({ "id": "acl-1", "ingress": [{ "rule_no": 100 }], "egress": [{ "rule_no": 200 }] }),
        ),
    );
    let live = plan(std::slice::from_ref(&acl));
    let block =
        "import {\n  to = module.a[\"it's\"].aws_network_acl_rule.a[\"old\"]\n  id = \"acl-1:100:tcp:false\"\n}\n";
    assert_eq!(project.pipe("imports -", &live).exits(0).out, block);
    let words = shlex::split(&project.pipe("imports --commands -", &live).exits(0).out).unwrap();
    assert_eq!(words[words.len() - 2..], ["module.a[\"it's\"].aws_network_acl_rule.a[\"old\"]", "acl-1:100:tcp:false"]);
    assert_eq!(project.pipe("imports -", &plan(&[])).exits(0).out, "");
    let owner = stored(
        "aws_network_acl_rule",
        json!({ "network_acl_id": "acl-1", "rule_number": 100, "protocol": "6", "egress": false }),
    );
    assert_eq!(project.pipe("imports -", &plan(&[acl, owner])).exits(0).out, "");
}

#[test]
fn what_is_no_plan_gets_the_command_and_is_never_quoted() {
    for input in [
        "PK\u{3}\u{4}secret",
        r#"{ "values": { "password": "secret" } }"#,
        r#"{ "planned_values": {}, "resource_changes": "secret" }"#,
    ] {
        let run = Project::new(&[]).pipe("imports -", input).exits(2).says("terraform show -json PLAN");
        assert!(!run.err.contains("secret") && run.out.is_empty());
    }
}
