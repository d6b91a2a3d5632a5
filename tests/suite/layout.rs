//! Each verb in awkward layouts, and users' text in the result.

use crate::project::Project;

#[track_caller]
fn assert_edit(edit: &str, before: &str, after: &str) {
    let recipe = format!(
        "id = \"my/edit\"\nsummary = \"Edit\"\nsafety = \"safe\"\n[[rule]]\nresource = \"my_thing\"\nedit = [{edit}]\n"
    );
    let thing = |body: &str| format!("resource \"my_thing\" \"a\" {body}\n");
    let project = Project::new(&[("rules/edit.toml", &recipe), ("main.tf", &thing(before))]);
    project.run("--recipes rules").exits(0);
    assert_eq!(project.read("main.tf"), thing(after));
}

#[test]
fn remove() {
    let edit = r#"{ remove = ["old", "map.old", "*.old"] }"#;
    assert_edit(edit, "{ old = 1 }", "{}");
    assert_edit(edit, "{\n  # above\n  old = 1 # beside\n  x   = 2\n}", "{\n  # above\n  # beside\n  x = 2\n}");
    assert_edit(edit, "{\n  x = 1\n\n  old = [\n    1, /* inside */\n  ]\n}", "{\n  x = 1\n\n  /* inside */\n}");
    assert_edit(edit, "{\n  x = 1\n\n  old {}\n\n  y = 2\n}", "{\n  x = 1\n\n  y = 2\n}");
    assert_edit(edit, "{\n  x=1\n  old  =  2\n  yy   = 3\n}", "{\n  x=1\n  yy   = 3\n}");
    assert_edit(edit, "{\n  x   = 1  # one\n  old = 22 # two\n}", "{\n  x = 1 # one\n  # two\n}");
    assert_edit(edit, "{\n  map = { old = 1, x = 2 }\n}", "{\n  map = { x = 2 }\n}");
    assert_edit(edit, "{\n  map = { x = 2, old = 1 }\n}", "{\n  map = { x = 2 }\n}");
    assert_edit(
        edit,
        "{\n  dynamic \"b\" {\n    for_each = []\n    content { old = 1 }\n  }\n}",
        "{\n  dynamic \"b\" {\n    for_each = []\n    content {}\n  }\n}",
    );
}

#[test]
fn set_and_insert() {
    let edit = r#"{ set = { longer = '"${$NAME} $${x} \"q\""' } }"#;
    let line = r#"longer = "a $${x} \"q\"""#;
    assert_edit(edit, "{}", &format!("{{\n  {line}\n}}"));
    assert_edit(edit, "{ x = 1 }", &format!("{{\n  x      = 1\n  {line}\n}}"));
    assert_edit(edit, "{\n\tx = 1\n\n\tb {}\n}", &format!("{{\n\tx      = 1\n\t{line}\n\n\tb {{}}\n}}"));
    assert_edit(edit, "{\n    b {}\n}", &format!("{{\n    {line}\n\n    b {{}}\n}}"));
    let insert = r#"{ insert = "b {\ny = $SELF.x\n}", when = '!has($SELF.b)' }"#;
    assert_edit(insert, "{\n  x = 1\n\n  lifecycle {}\n}", "{\n  x = 1\n\n  b {\n    y = 1\n  }\n\n  lifecycle {}\n}");
}

#[test]
fn rewrite_keeps_precedence_and_heredocs() {
    let edit = r#"{ rewrite = "x", from = 'old($A)', to = '$A * 2', anywhere = true }"#;
    assert_edit(edit, "{\n  x = -old(a + b)\n}", "{\n  x = -((a + b) * 2)\n}");
    assert_edit(edit, "{\n  x = <<-E\n   ${old(a)} old(a)\n  E\n}", "{\n  x = <<-E\n   ${a * 2} old(a)\n  E\n}");
    let spread = r#"{ rewrite = "x", from = '1', to = "[\n2,\n]" }"#;
    assert_edit(spread, "{\n  x      = 1\n  longer = 3\n}", "{\n  x = [\n    2,\n  ]\n  longer = 3\n}");
    let wrap = r#"{ rename = "x", to = "xs", value = '[$VALUE]' }"#;
    assert_edit(wrap, "{\n  x = <<E\ntext\nE\n}", "{\n  xs = [(<<E\ntext\nE\n  )]\n}");
}

#[test]
fn rename_converts_values_and_follows_ignore_changes_and_iterators() {
    let edit = r#"{ rename = "on", to = "state", map = { true = '"ON"', false = '"OFF"' } }"#;
    assert_edit(edit, "{\n  on = true\n}", "{\n  state = \"ON\"\n}");
    let ignoring = |name: &str, value: &str| {
        format!("{{\n  {name} = {value}\n\n  lifecycle {{\n    ignore_changes = [{name}]\n  }}\n}}")
    };
    assert_edit(edit, &ignoring("on", "a || b"), &ignoring("state", "a || b ? \"ON\" : \"OFF\""));
    let dynamic = |name: &str| {
        format!(
            "{{\n  dynamic \"{name}\" {{\n    for_each = var.x\n    content {{\n      y = {name}.value\n    }}\n  }}\n}}"
        )
    };
    assert_edit(r#"{ rename = "old", to = "new" }"#, &dynamic("old"), &dynamic("new"));
}

#[test]
fn nest_joins_an_existing_block() {
    let edit = r#"{ nest = "cores", into = "cpu", rename = { cores = "count" } }"#;
    assert_edit(edit, "{\n  cores = 2 # two\n  x     = 1\n}", "{\n  x = 1\n\n  cpu {\n    count = 2 # two\n  }\n}");
    assert_edit(
        edit,
        "{\n  cores = 2\n\n  cpu {\n    y = 1\n  }\n}",
        "{\n  cpu {\n    y     = 1\n    count = 2\n  }\n}",
    );
}

#[test]
fn extract_as_the_design_spells_it() {
    let edit = r#"{ extract = "rule", into = "my_rule", key = "$ITEM.no", rename = { no = "number" }, set = { thing = "$PARENT.id" } }"#;
    let after =
        "{\n}\n\nresource \"my_rule\" \"a_rule_1\" {\n  thing  = my_thing.a.id\n  number = 1\n  port   = 22 # ssh\n}";
    assert_edit(
        edit,
        "{\n  rule {\n    no   = 1\n    port = 22 # ssh\n  }\n  rule {\n    no   = 1\n    port = 22\n  }\n}",
        after,
    );
}
