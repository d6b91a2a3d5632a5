//! Modes, streams, exit codes and formats.

use serde_json::Value;

use crate::project::{ACL, FIXED, IMPORTED, Project, assert_snapshot, command, repository, run_in};

#[test]
fn the_readmes_first_command() {
    let run = run_in(repository(), "--dry-run --migrate examples", "").exits(0);
    assert_snapshot("examples_diff", &run.out);
    assert_snapshot("examples_summary", &run.err);
}

#[test]
fn naming_every_file_gives_what_walking_gives() {
    let files = walkdir::WalkDir::new(repository().join("examples"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    let names: Vec<_> =
        files.map(|entry| entry.path().strip_prefix(repository()).unwrap().display().to_string()).collect();
    let diff = |paths: &str| run_in(repository(), &format!("--dry-run --migrate {paths}"), "").exits(0).out;
    assert_eq!(diff(&names.join(" ")), diff("examples"));
}

#[test]
fn check_lists_findings_as_a_compiler_does() {
    let run = run_in(repository(), "--check examples", "").exits(1);
    assert_snapshot("examples_check", &(run.out + &run.err));
}

#[test]
fn only_a_plain_run_writes() {
    let project = Project::new(&[("main.tf", IMPORTED)]);
    assert!(project.run("--dry-run").exits(0).out.starts_with("--- a/main.tf\n+++ b/main.tf\n@@"));
    project.run("--check").exits(1).says("main.tf:3:3");
    assert!(project.run("--check --dry-run").exits(1).out.starts_with("--- a/main.tf"));
    assert_eq!(project.read("main.tf"), IMPORTED);
    assert_eq!(project.run("").exits(0).says("Made 1 fix in 1 file").out, "");
    assert_eq!(project.read("main.tf"), FIXED);
    project.run("--check").exits(0).says("Nothing to fix");
}

#[test]
fn a_migration_waits_for_its_flag_or_its_id() {
    let project = Project::new(&[("main.tf", ACL)]);
    project.run("--check").exits(0).says("--migrate");
    project.run("--select aws/*").exits(0);
    assert_eq!(project.read("main.tf"), ACL);
    project.run("--check --migrate").exits(1);
    project.run("--check --migrate --ignore aws/nacl-*").exits(0);
    project.run("--select aws/nacl-expand-rules").exits(0).says("terraform plan");
    assert!(project.read("tffix_imports.tf").contains("aws_network_acl_rule.edge_ingress_100"));
}

#[test]
fn a_migration_fails_check_only_where_the_code_is_broken() {
    for (version, code) in [("4.16.2", 1), ("5.1.2", 0), ("5.2.0", 1)] {
        let call = format!(
            "module \"a\" {{\n  source = \"git::https://github.com/terraform-aws-modules/terraform-aws-security-group.git?ref=v{version}\"\n  \
             ingress_prefix_list_ids = [\"pl-1\"]\n  ingress_with_cidr_blocks = [{{ rule = \"ssh-tcp\" }}]\n}}\n"
        );
        Project::new(&[("main.tf", &call)]).run("--check").exits(code).says("--migrate");
    }
}

#[test]
fn standard_input_comes_back_fixed() {
    let project = Project::new(&[("main.tf", "# as it was saved\n")]);
    assert_eq!(project.pipe("-", IMPORTED).exits(0).out, FIXED);
    assert_eq!(project.pipe("--stdin-filename main.tf -", FIXED).exits(0).out, FIXED);
    assert_eq!(project.pipe("-", "a = [\n").exits(2).out, "a = [\n");
    project.pipe("--check --stdin-filename new/file.tf -", IMPORTED).exits(1).says("new/file.tf:3:3");
    assert_eq!(project.read("main.tf"), "# as it was saved\n");
}

#[test]
fn standard_input_declines_a_fix_that_needs_another_file() {
    let run = Project::new(&[]).pipe("--migrate --stdin-filename main.tf -", ACL).exits(0);
    assert_eq!(run.says("tffix_imports.tf would have to change too").out, ACL);
}

#[test]
fn formats_keep_odd_names_and_text_as_text() {
    let project = Project::new(&[
        ("a b,%/main.tf", IMPORTED),
        ("acl/main.tf", ACL),
        ("bad/main.tf", "resource \"aws_acm_certificate\" \"a\" {\n  validation_method = \"NONE\"\n"),
    ]);
    assert_snapshot("format_json", &project.run("--check --format json").exits(2).out);
    assert_snapshot("format_github", &project.run("--check --format github").exits(2).out);
    let mut sarif: Value = serde_json::from_str(&project.run("--check --format sarif").exits(2).out).unwrap();
    assert_eq!(sarif["runs"][0]["tool"]["driver"]["rules"][0]["id"], "aws/acm-imported-certificate");
    sarif["runs"][0]["tool"].take();
    assert_snapshot("format_sarif", &format!("{sarif:#}"));
}

#[test]
fn colour_is_for_terminals_that_want_it() {
    let project = Project::new(&[("main.tf", IMPORTED)]);
    let has_colour = |variables: &[(&str, &str)]| {
        command(&project.path(""), "--dry-run").envs(variables.iter().copied()).output().unwrap().stdout.contains(&0x1b)
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&[("CLICOLOR_FORCE", "1")]));
    assert!(!has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")]));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (project, (reader, writer)) = (Project::new(&[("main.tf", IMPORTED)]), std::io::pipe().unwrap());
    drop(reader);
    assert_eq!(command(&project.path(""), "--dry-run").stdout(writer).output().unwrap().status.code(), Some(0));
}

#[test]
fn verbose_says_why_a_rule_did_not_apply() {
    let project = Project::new(&[("main.tf", "resource \"aws_eip\" \"a\" {\n  vpc = true\n}\n"), ("b.tf", FIXED)]);
    project
        .run("--verbose")
        .exits(0)
        .says("`validation_method` does not match `\"NONE\"`")
        .says("`--target aws=VERSION`");
}

#[test]
fn verbose_is_silent_about_a_rule_that_applied() {
    let run = Project::new(&[("main.tf", IMPORTED)]).run("--verbose --select aws/acm-imported-certificate").exits(0);
    assert!(!run.err.contains("does not apply"), "{}", run.err);
}

#[test]
fn recipes_completions_and_the_man_page_print() {
    let project = Project::new(&[]);
    assert_snapshot("explain", &project.run("recipe explain aws/empty-cidr-split").exits(0).out);
    project.run("--recipes . recipe list").exits(0).says("aws/empty-cidr-split");
    project.run("completions bash").exits(0).says("--dry-run");
    project.run("man").exits(0).says(".TH tffix 1");
}
