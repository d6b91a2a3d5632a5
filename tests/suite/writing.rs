//! Faults while writing, and files that modules share.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use tffix::edit::write::{Change, JOURNAL, write};

use crate::project::{ACL, FIXED, IMPORTED, Project, command};

fn names(project: &Project) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(project.path(""))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn modes_and_links_stay_and_loops_do_no_harm() {
    let project = Project::new(&[("real/main.tf", IMPORTED), ("a/x.txt", ""), ("b/x.txt", "")]);
    fs::set_permissions(project.path("real/main.tf"), Permissions::from_mode(0o640)).unwrap();
    for (target, link) in [("../real/main.tf", "a/main.tf"), ("../real/main.tf", "b/main.tf"), ("..", "a/up")] {
        symlink(target, project.path(link)).unwrap();
    }
    assert_eq!(project.run("--dry-run").out.matches("+++ b/real/main.tf").count(), 1);
    project.run("a/main.tf").exits(0);
    assert!(project.path("a/main.tf").is_symlink());
    assert_eq!(project.read("b/main.tf"), FIXED);
    assert_eq!(fs::metadata(project.path("real/main.tf")).unwrap().permissions().mode() & 0o777, 0o640);
    symlink("loop.tf", project.path("loop.tf")).unwrap();
    project.run("").exits(2).says("loop.tf");
}

#[test]
fn a_shared_file_changes_only_if_that_is_right_for_every_module() {
    let project = Project::new(&[
        ("a/main.tf", ACL),
        ("b/output.tf", "output \"a\" {\n  value = aws_network_acl.edge.ingress\n}\n"),
    ]);
    symlink("../a/main.tf", project.path("b/main.tf")).unwrap();
    project.run("--migrate a/main.tf").exits(0).says("shared with other modules");
    assert_eq!(project.read("a/main.tf"), ACL);
    assert!(!project.path("a/tffix_imports.tf").exists());

    project.write("b/output.tf", "");
    project.run("--migrate a/main.tf").exits(0);
    assert_eq!(project.read("a/tffix_imports.tf"), project.read("b/tffix_imports.tf"));
}

#[test]
fn a_read_only_file_or_folder_leaves_its_module_whole() {
    for locked in ["a/main.tf", "a"] {
        let project = Project::new(&[("a/main.tf", ACL), ("b/main.tf", IMPORTED)]);
        fs::set_permissions(project.path(locked), Permissions::from_mode(0o555)).unwrap();
        project.run("--migrate").exits(2).says("is read-only");
        assert_eq!((project.read("a/main.tf"), project.read("b/main.tf")), (ACL.to_owned(), FIXED.to_owned()));
        assert!(!project.path("a/tffix_imports.tf").exists());
        fs::set_permissions(project.path(locked), Permissions::from_mode(0o755)).unwrap();
    }
}

#[test]
fn a_file_edited_meanwhile_stops_all_of_its_module() {
    let project = Project::new(&[("a.tf", "old"), ("b.tf", "edited")]);
    let change = |name: &str| Change { path: project.path(name), before: Some("old".into()), after: "new".into() };
    let error = write(&project.path(""), &[change("a.tf"), change("b.tf")]).unwrap_err();
    assert!(error.to_string().contains("changed while"));
    assert_eq!((project.read("a.tf"), names(&project)), ("old".to_owned(), vec!["a.tf".to_owned(), "b.tf".to_owned()]));
}

#[test]
fn a_full_disk_truncates_nothing() {
    let large = format!("{ACL}{}", "# padding\n".repeat(1000));
    let project = Project::new(&[("main.tf", &large)]);
    let limited = format!("trap '' XFSZ; ulimit -f 4; exec '{}' --migrate", env!("CARGO_BIN_EXE_tffix"));
    let output =
        std::process::Command::new("sh").args(["-c", &limited]).current_dir(project.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_eq!((project.read("main.tf"), names(&project)), (large, vec!["main.tf".to_owned()]));
}

#[test]
fn the_next_run_finishes_what_a_killed_one_began() {
    let whole = Project::new(&[("main.tf", ACL)]);
    whole.run("--migrate").exits(0);
    let (main, imports) = (whole.read("main.tf"), whole.read("tffix_imports.tf"));
    let journal = serde_json::json!([{ "name": "tffix_imports.tf", "before": null, "after": imports }, { "name": "main.tf", "before": ACL, "after": main }]);
    let killed = Project::new(&[
        ("main.tf", ACL),
        ("tffix_imports.tf", &imports),
        (".main.tf.tffix-new", "half"),
        (JOURNAL, &journal.to_string()),
    ]);
    killed.run("--check").exits(2).says("was stopped");
    killed.run("").exits(0);
    assert_eq!(
        (killed.read("main.tf"), killed.read("tffix_imports.tf"), names(&killed)),
        (main, imports, names(&whole))
    );

    killed.write(JOURNAL, r#"[{ "name": "../outside.tf", "before": null, "after": "" }]"#);
    killed.run("").exits(2).says("does not edit");
}

#[test]
fn runs_at_once_end_as_one_would() {
    let (alone, together) = (Project::new(&[("main.tf", ACL)]), Project::new(&[("main.tf", ACL)]));
    alone.run("--migrate").exits(0);
    let children: Vec<_> = (0..6).map(|_| command(&together.path(""), "--migrate").spawn().unwrap()).collect();
    children.into_iter().for_each(|child| drop(child.wait_with_output().unwrap()));
    assert_eq!(names(&together), names(&alone));
    assert!(names(&alone).iter().all(|name| together.read(name) == alone.read(name)));
}
