//! `tffix.toml`, ignore files and suppression comments.

use crate::project::{ACL, FIXED, IMPORTED, Project};

fn fixed(project: &Project, names: &[&str]) -> Vec<bool> {
    names.iter().map(|name| project.read(name) == FIXED).collect()
}

#[test]
fn the_nearest_configuration_holds_and_flags_win() {
    let project = Project::new(&[
        ("tffix.toml", "ignore = [\"aws/acm-*\"]\n"),
        ("a/main.tf", IMPORTED),
        ("b/tffix.toml", ""),
        ("b/deep/main.tf", IMPORTED),
    ]);
    project.run("").exits(0);
    assert_eq!(fixed(&project, &["a/main.tf", "b/deep/main.tf"]), [false, true]);
    project.run("--select aws/acm-imported-certificate a/main.tf").exits(0);
    assert_eq!(project.read("a/main.tf"), FIXED);
}

#[test]
fn excludes_hold_for_named_files_and_ignore_files_for_walked_ones() {
    let names =
        ["vendor/x/main.tf", "old/main.tf", "build/main.tf", "a/scratch.tf", ".terraform/m/main.tf", "b/main.tf"];
    let project = Project::new(&names.map(|name| (name, IMPORTED)));
    project.write("tffix.toml", "exclude = [\"vendor\"]\n[per-path-ignores]\n\"old/**\" = [\"aws/*\"]\n");
    project.write(".gitignore", "build/\nscratch.tf\n");
    project.run("").exits(0);
    project.run("vendor/x/main.tf old/main.tf").exits(0);
    assert_eq!(fixed(&project, &names), [false, false, false, false, false, true]);
    project.run("a/scratch.tf").exits(0);
    assert_eq!(project.read("a/scratch.tf"), FIXED);
}

#[test]
fn an_ignored_override_file_and_an_ignored_caller_are_still_read() {
    let project = Project::new(&[
        (".gitignore", "override.tf\nlocal/\n"),
        ("a/main.tf", ACL),
        ("a/override.tf", "resource \"aws_network_acl\" \"edge\" {\n  ingress = []\n}\n"),
        ("b/main.tf", ACL),
        ("local/main.tf", "module \"b\" {\n  source = \"../b\"\n}\n"),
    ]);
    project.run("--migrate").exits(0).says("override.tf sets `ingress`").says("tffix imports");
    assert_eq!(project.read("a/main.tf"), ACL);
    assert!(!project.path("b/tffix_imports.tf").exists());
}

#[test]
fn targets_and_recipe_folders_come_from_the_file() {
    let recipe = "id = \"my/sku\"\nsummary = \"Rename\"\nsafety = \"safe\"\n[[rule]]\nresource = \"my_disk\"\nversions = { my = \">= 2\" }\nedit = [{ rename = \"size\", to = \"size_gb\" }]\n";
    let project = Project::new(&[
        ("tffix.toml", "\u{feff}recipes = [\"rules\"]\r\n[target]\r\nmy = \"2\"\r\n"),
        ("rules/sku.toml", recipe),
        (
            "live/main.tf",
            "resource \"my_disk\" \"a\" {\n  size = 1\n}\n\noutput \"size\" {\n  value = \"${my_disk.a.size} GB\"\n}\n",
        ),
    ]);
    project.run("--check --target my=1").exits(0);
    project.run("live").exits(0);
    assert_eq!(project.read("live/main.tf").matches("size_gb").count(), 2);
}

#[test]
fn a_wrong_key_or_id_gets_a_suggestion() {
    for (config, words) in [
        ("exlude = []\n", "did you mean `exclude`?"),
        ("\nignore = [\"aws/nacl-expand-rule\"]\n", "tffix.toml:2:12"),
        ("select = [\"aws/nacl-expand-rule\"]\n", "did you mean `aws/nacl-expand-rules`?"),
        ("[target]\nawss = \"6\"\n", "did you mean `aws`?"),
        ("[target]\naws = \"six\"\n", "`six` is not a version"),
        ("recipes = [\"missing\"]\n", "cannot read recipes"),
    ] {
        let project = Project::new(&[("tffix.toml", config), ("main.tf", IMPORTED)]);
        project.run("").exits(2).says(words);
        assert_eq!(project.read("main.tf"), IMPORTED);
    }
}

#[test]
fn comments_suppress_on_or_above_an_argument_or_block() {
    let id = "aws/acm-imported-certificate";
    for (from, to, is_suppressed) in [
        ("\"NONE\"", format!("\"NONE\" # tffix:ignore {id}"), true),
        ("  validation", format!("  // tffix:ignore aws/other, {id} the vendor insists\n  validation"), true),
        ("resource", "# tffix:ignore aws/*\n# Imported.\nresource".to_owned(), true),
        ("{\n", "{ # tffix:ignore\n".to_owned(), true),
        ("resource", "# tffix:ignore-file\n\nresource".to_owned(), true),
        ("resource", "# tffix:ignore-file aws/other\n\nresource".to_owned(), false),
        ("resource", format!("# tffix:ignore {id}\n\nresource"), false),
        ("\"NONE\"", "\"NONE\" # tffix:ignore aws/other".to_owned(), false),
        (".com\"", format!(".com\" # tffix:ignore {id}"), false),
        ("a.example.com", "# tffix:ignore-file".to_owned(), false),
    ] {
        let text = IMPORTED.replacen(from, &to, 1);
        assert_eq!(Project::new(&[("main.tf", &text)]).run("--check").code == 0, is_suppressed, "{text}");
    }
    let one_rule_marked = ACL.replace("    action", "    # tffix:ignore aws/nacl-expand-rules\n    action");
    Project::new(&[("main.tf", &one_rule_marked)]).run("--check --migrate").exits(0);
}
