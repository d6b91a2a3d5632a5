//! Seeded inputs.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde_json::json;

const VERSIONS: &str = "terraform {\n  required_version = \">= 1.7\"\n\n  required_providers {\n    aws = {\n      source  = \"hashicorp/aws\"\n      version = \"~> 5.0\"\n    }\n  }\n}\n";

pub fn write(path: &Path, text: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn certificate(at: usize) -> String {
    format!(
        "resource \"aws_acm_certificate\" \"c{at}\" {{\n  domain_name       = \"{at}.example.com\"\n  validation_method = \"NONE\"\n}}\n\n"
    )
}

fn acl(at: usize) -> String {
    let rule = "rule_no    = 100\n    action     = \"allow\"\n    protocol   = \"tcp\"\n    from_port  = 443\n    to_port    = 443\n    cidr_block = \"0.0.0.0/0\"";
    format!("resource \"aws_network_acl\" \"a{at}\" {{\n  vpc_id = var.v0\n\n  ingress {{\n    {rule}\n  }}\n}}\n\n")
}

fn listener(at: usize) -> String {
    format!(
        "resource \"aws_acm_certificate\" \"l{at}\" {{}}\n\nresource \"aws_acm_certificate_validation\" \"l{at}\" {{\n  certificate_arn = aws_acm_certificate.l{at}.arn\n}}\n\n\
         resource \"aws_lb_listener\" \"l{at}\" {{\n  certificate_arn = aws_acm_certificate.l{at}.arn\n}}\n\n"
    )
}

fn ordinary(random: &mut Rng, at: usize) -> String {
    let kind = random
        .choice(["aws_subnet", "aws_iam_role", "aws_instance", "aws_sqs_queue", "google_project", "azurerm_subnet"])
        .unwrap();
    let mut text = format!("# What this one is for.\nresource \"{kind}\" \"r{at}\" {{\n");
    for argument in 0..random.usize(3..10) {
        writeln!(
            text,
            "  setting_{argument} = lookup(var.v{argument}, \"key\", \"${{local.prefix}}-{}\")",
            random.u16(..)
        )
        .unwrap();
    }
    text + "}\n\n"
}

/// Modules of four files, in which about one resource in a hundred has a fault.
pub fn tree(root: &Path, modules: usize) {
    let mut random = Rng::with_seed(1);
    let variables: String = (0..10)
        .map(|at| format!("variable \"v{at}\" {{\n  description = \"An input.\"\n  type        = map(string)\n}}\n\n"))
        .collect();
    for module in 0..modules {
        let folder = root.join(format!("team{}/module{module}", module % 20));
        write(&folder.join("versions.tf"), VERSIONS);
        write(&folder.join("variables.tf"), &variables);
        for (name, first) in [("main.tf", 0), ("more.tf", 100)] {
            let resource = |at| match random.usize(..300) {
                0 => certificate(at),
                1 => acl(at),
                2 => listener(at),
                _ => ordinary(&mut random, at),
            };
            write(&folder.join(name), (first..first + 10).map(resource).collect::<String>());
        }
    }
}

/// One module with that many fixes, of three kinds.
pub fn module(folder: &Path, fixes: usize, files: usize) {
    let all: Vec<_> = (0..fixes).map(|at| [certificate, acl, listener][at % 3](at)).collect();
    all.chunks(fixes / files)
        .enumerate()
        .for_each(|(at, chunk)| write(&folder.join(format!("{at}.tf")), chunk.concat()));
}

/// An application with a few Pulumi programs in it.
pub fn programs(root: &Path, files: usize) {
    let plain = "export function double(value: number): number {\n    return value * 2;\n}\n\n".repeat(40);
    let program = "import * as aws from \"@pulumi/aws\";\n\nnew aws.acm.Certificate(\"a\", {\n    validationMethod: \"NONE\",\n});\n";
    (0..files)
        .for_each(|at| write(&root.join(format!("{}/{at}.ts", at / 20)), if at % 100 == 0 { program } else { &plain }));
}

/// A plan of at least that size, in which each ACL has one rule to import.
pub fn plan(path: &Path, bytes: usize) {
    let filler = json!({ "mode": "managed", "type": "aws_iam_policy", "values": { "policy": "x".repeat(4000) } });
    let (mut stored, mut changes) = (Vec::new(), Vec::new());
    for at in 0..bytes / 4000 {
        stored.push(filler.clone());
        stored.push(json!({ "mode": "managed", "type": "aws_network_acl", "values": { "id": format!("acl-{at}"), "ingress": [{ "rule_no": 100 }] } }));
        let after =
            json!({ "network_acl_id": format!("acl-{at}"), "rule_number": 100, "protocol": "tcp", "egress": false });
        changes.push(json!({ "address": format!("aws_network_acl_rule.r{at}"), "type": "aws_network_acl_rule", "change": { "actions": ["create"], "after": after } }));
    }
    write(path, json!({ "planned_values": {}, "resource_changes": changes, "prior_state": { "values": { "root_module": { "resources": stored } } } }).to_string());
}
