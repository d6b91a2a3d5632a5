//! Bad input gets its place and cause, loses nothing, and stops nothing else.

use crate::project::{ACL, FIXED, IMPORTED, Project};

#[test]
fn other_files_are_still_fixed() {
    let broken = format!("{IMPORTED}\noutput \"a\" {{\n  value = [1,\n}}\n");
    let project = Project::new(&[("main.tf", IMPORTED), ("broken.tf", &broken), ("notes.txt", "")]);
    project.write("latin.tf", b"\n# caf\xe9\n");
    let run = project.run(". missing notes.txt").exits(2).says("broken.tf:8:1").says("latin.tf:2:6").says("not UTF-8");
    run.says("No such file").says("does not read this kind of file");
    assert_eq!((project.read("main.tf"), project.read("broken.tf")), (FIXED.to_owned(), broken));
}

#[test]
fn a_module_that_cannot_be_seen_whole_gets_no_fix_that_needs_it() {
    let project = Project::new(&[("main.tf", ACL), ("broken.tf", "output {{{\n")]);
    project.run("--migrate").exits(2).says("broken.tf cannot be read");
    assert_eq!(project.read("main.tf"), ACL);
}

#[test]
fn a_file_that_terraform_would_reject_for_how_it_was_saved_gets_the_cause() {
    for (text, cause) in [
        (IMPORTED.replace('\n', "\r"), "lone carriage return"),
        (IMPORTED.replace("  v", "\u{a0} v"), "no-break space"),
    ] {
        Project::new(&[("main.tf", &text)]).run("").exits(2).says(cause);
    }
}

#[test]
fn a_named_file_is_always_parsed() {
    let project = Project::new(&[("main.tf", "locals {\n  a = \n}\n")]);
    project.run("").exits(0);
    project.run("main.tf").exits(2).says("main.tf:2");
}

#[test]
fn an_unknown_id_or_target_changes_nothing() {
    let project = Project::new(&[("main.tf", IMPORTED)]);
    project.run("--ignore aws/acm-imported").exits(2).says("did you mean `aws/acm-imported-certificate`?");
    project.run("--target aws").exits(2).says("NAME=VERSION");
    project.run("recipe explain nothing").exits(2).says("tffix recipe list");
    assert_eq!(project.read("main.tf"), IMPORTED);
}

fn recipe(id: &str, rule: &str) -> String {
    format!("id = \"{id}\"\nsummary = \"Change\"\nsafety = \"safe\"\n\n[[rule]]\nresource = \"my_thing\"\n{rule}\n")
}

#[test]
fn a_wrong_recipe_is_an_error_at_its_line() {
    for (rule, cause) in [
        ("edit = [{ remov = \"a\" }]", "did you mean `remove`?"),
        ("edit = [{ rewrite = \"a\", from = 'f($X)', to = 'lower($Y)' }]", "nothing binds the capture `$Y`"),
        ("edit = [{ rewrite = \"a\", to = 'lowr($VALUE)' }]", "no function `lowr`"),
        ("edit = [{ rewrite = \"a\", to = '[1,' }]", "this is not HCL"),
        ("edit = [{ rewrite = \"a\" }]", "`rewrite` needs `to`"),
        ("edit = [{ remove = \"a\", into = \"b\" }]", "`into` does not go with this verb"),
        ("edit = [{ rename = \"a\", to = \"b = 1\" }]", "is not a name"),
        ("edit = [{ remove = \"@my/table\" }]", "no table `my/table`"),
        ("versions = { my = \"=> 2\" }\nedit = [{ remove = \"a\" }]", "is not an operator"),
    ] {
        Project::new(&[("rules/bad.toml", &recipe("my/bad", rule))])
            .run("--recipes rules")
            .exits(2)
            .says("bad.toml:7:")
            .says(cause);
    }
}

#[test]
fn recipes_that_never_settle_are_named_and_nothing_is_written() {
    let thing = format!("{IMPORTED}\nresource \"my_thing\" \"a\" {{\n  a = 1\n}}\n");
    let project = Project::new(&[
        ("main.tf", &thing),
        ("undo/there.toml", &recipe("my/there", "edit = [{ rename = \"a\", to = \"b\" }]")),
        ("undo/back.toml", &recipe("my/back", "edit = [{ rename = \"b\", to = \"a\" }]")),
        ("grow/double.toml", &recipe("my/double", "edit = [{ rewrite = \"a\", to = '[$VALUE, $VALUE]' }]")),
    ]);
    project.run("--recipes undo").exits(2).says("of `my/back` and `my/there` never settle");
    project.run("--recipes grow").exits(2).says("`my/double` never settle");
    assert_eq!(project.read("main.tf"), thing);
}

#[test]
fn input_past_a_limit_is_refused() {
    let keys: String = (0..=100_000).map(|key| format!("k{key}=1\n")).collect();
    for (text, limit) in [
        (format!("a = {}", "[".repeat(100_000)), "at most 60 deep"),
        (format!("a = {}1{}\n", "\"${".repeat(20), "}\"".repeat(20)), "at most 10 deep"),
        (format!("a = b{}\n", ".c".repeat(50_000)), "at most 100 steps"),
        (format!("a = {{\n{keys}}}\n"), "at most 100000 keys"),
        (format!("a = [{}]\n", "1,".repeat(1_500_000)), "at most 3000000 tokens"),
        ("#".repeat(17 << 20), "at most 16 MiB"),
    ] {
        Project::new(&[("main.tf", &text)]).run("main.tf").exits(2).says(limit);
    }
}
