//! What the engine works out before it edits: references, cycles, neighbours and timing.

use crate::project::{ACL, Project};

const CERTIFICATE: &str = r#"resource "aws_acm_certificate" "site" {
  domain_name = aws_route53_record.site.fqdn
}

resource "aws_acm_certificate_validation" "site" {
  certificate_arn = aws_acm_certificate.site.arn
}
"#;

#[test]
fn a_local_module_is_seen_into_and_any_other_is_one_node() {
    let child = "variable \"arn\" {}\nresource \"aws_lb\" \"a\" {}\nresource \"aws_lb_listener\" \"a\" {\n  certificate_arn = var.arn\n}\n";
    for (source, output, is_fixed) in
        [("./lb", "aws_lb.a.dns_name", true), ("./lb", "aws_lb_listener.a.id", false), ("acme/lb/aws", "1", false)]
    {
        let main = format!(
            "module \"lb\" {{\n  source = \"{source}\"\n  arn    = aws_acm_certificate.site.arn\n}}\n\
             resource \"aws_route53_record\" \"site\" {{\n  records = [module.lb.name]\n}}\n"
        );
        let child = format!("{child}output \"name\" {{\n  value = {output}\n}}\n");
        let project = Project::new(&[("main.tf", &main), ("certificate.tf", CERTIFICATE), ("lb/main.tf", &child)]);
        let run = project.run("main.tf").exits(0);
        assert_eq!(
            (project.read("main.tf") != main, run.out.contains("cycle")),
            (is_fixed, !is_fixed),
            "{source} {output}"
        );
    }
}

#[test]
fn two_fixes_that_close_a_cycle_only_together_are_not_both_made() {
    let half = |own: &str, other: &str| {
        format!(
            "resource \"aws_acm_certificate\" \"{own}\" {{}}\n\
             resource \"aws_acm_certificate_validation\" \"{own}\" {{\n  certificate_arn = aws_acm_certificate.{own}.arn\n  depends_on = [aws_lb_listener.{other}]\n}}\n\
             resource \"aws_lb_listener\" \"{own}\" {{\n  certificate_arn = aws_acm_certificate.{own}.arn\n}}\n"
        )
    };
    Project::new(&[("main.tf", &(half("a", "b") + &half("b", "a")))]).run("").exits(0).says("Made 1 fix").says("cycle");
}

#[test]
fn a_named_file_selects_the_fixes_that_start_in_it() {
    let listener = |name: &str| {
        format!("resource \"aws_lb_listener\" \"{name}\" {{\n  certificate_arn = aws_acm_certificate.site.arn\n}}\n")
    };
    let project =
        Project::new(&[("a.tf", &listener("a")), ("b.tofu", &listener("b")), ("certificate.tf", CERTIFICATE)]);
    project.run("certificate.tf").exits(0).says("Nothing to fix");
    project.run("b.tofu").exits(0);
    assert_eq!((project.read("a.tf") == listener("a"), project.read("b.tofu") == listener("b")), (true, false));
}

#[test]
fn a_hook_sees_a_read_through_a_local_in_another_file() {
    let project = Project::new(&[
        ("main.tf", "data \"terraform_remote_state\" \"net\" {}\n"),
        ("locals.tf", "locals {\n  net = data.terraform_remote_state.net\n}\n"),
        ("outputs.tf", "output \"vpc\" {\n  value = local.net.vpc_id\n}\n"),
    ]);
    project.run("outputs.tf").exits(0);
    assert!(project.read("outputs.tf").contains("local.net.outputs.vpc_id"));
}

#[test]
fn a_hook_finds_the_caller_under_the_git_root() {
    let project = Project::new(&[
        (".git/HEAD", ""),
        (
            "live/main.tf",
            "terraform {\n  required_version = \"~> 0.11.0\"\n}\nmodule \"db\" {\n  source = \"../modules/db\"\n}\n",
        ),
        ("modules/db/main.tf", "resource \"aws_db_subnet_group\" \"a\" {\n  subnet_ids = \"${var.ids}\"\n}\n"),
    ]);
    crate::project::run_in(&project.path("modules/db"), "main.tf", "").exits(0);
    assert!(project.read("modules/db/main.tf").contains("[\"${var.ids}\"]"));
}

#[test]
fn json_and_ignore_changes_stand_in_the_way_of_a_move() {
    let ignoring =
        |what: &str| ACL.replace("\n\n", &format!("\n\n  lifecycle {{\n    ignore_changes = {what}\n  }}\n\n"));
    let reader = r#"{ "output": { "rules": { "value": "${length(aws_network_acl.edge.ingress)} \"rules\"" } } }"#;
    let looping = "output \"a\" {\n  value = [for acl in [1] : acl.ingress]\n}\nlocals {\n  acl = aws_network_acl.edge\n}\noutput \"b\" {\n  value = local.acl.ingress\n}\n";
    for (main, other, reason) in [
        (ignoring("[ingress]"), ("other.tf", ""), "`ignore_changes` names `ingress`"),
        (ignoring("all"), ("other.tf", ""), "`ignore_changes` is `all`"),
        (ACL.to_owned(), ("other.tf.json", reader), "other.tf.json reads"),
        (ACL.to_owned(), ("other.tf", looping), "reads `local.acl.ingress`"),
    ] {
        let project = Project::new(&[("main.tf", &main), other]);
        project.run("--migrate").exits(0).says(reason);
        assert_eq!(project.read("main.tf"), main);
    }
}

#[test]
fn inline_rules_in_json_are_reported_with_how_to_split_them() {
    let json = "{\n  \"resource\": {\n    \"aws_network_acl\": {\n      \"edge\": {\n        \"ingress\": [{ \"rule_no\": 1, \"action\": \"allow\", \"protocol\": \"-1\" }]\n      }\n    }\n  }\n}\n";
    let project = Project::new(&[("cdk.tf.json", json)]);
    project.run("--migrate").exits(0).says("cdk.tf.json:5:9").says("`aws_network_acl_rule` of its own");
    assert_eq!(project.read("cdk.tf.json"), json);
}

#[test]
fn new_names_collide_with_nothing() {
    let taken = r#"{ "resource": { "aws_network_acl_rule": { "edge_ingress_100": {} } } }"#;
    let project = Project::new(&[("main.tf", ACL), ("other.tf.json", taken)]);
    project.run("--migrate").exits(0);
    assert!(project.read("main.tf").contains("\"edge_ingress_100_2\""));
}

#[test]
fn keys_must_be_known_when_planning_but_other_values_need_not() {
    let child = |variable: &str| {
        format!("variable \"rules\" {{{variable}}}\nresource \"aws_network_acl\" \"a\" {{\n  ingress = var.rules\n}}\n")
    };
    for (variable, input, reason) in [
        ("", "[{ rule_no = 1, cidr_block = aws_vpc.a.cidr_block }]", None),
        ("", "[for zone in aws_vpc.many : { rule_no = 1, cidr_block = zone.cidr_block }]", None),
        ("", "[{ rule_no = aws_vpc.a.owner_id }]", Some("`aws_vpc.a` is known only after apply")),
        ("", "[for cidr in aws_vpc.a.ranges : { rule_no = 1 }]", Some("`aws_vpc.a` is known only after apply")),
        (" sensitive = true ", "[]", Some("`var.rules` is sensitive")),
    ] {
        let root = format!(
            "resource \"aws_vpc\" \"a\" {{}}\nresource \"aws_vpc\" \"many\" {{ count = 2 }}\nmodule \"acl\" {{\n  source = \"./acl\"\n  rules = {input}\n}}\n"
        );
        Project::new(&[("main.tf", &root), ("acl/main.tf", &child(variable))])
            .run("--migrate")
            .exits(0)
            .says(reason.unwrap_or("Made 1 fix"));
    }
}
