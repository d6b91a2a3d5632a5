//! Where hcl-edit differs from Terraform, tffix follows Terraform or says why it cannot.

use std::fs;

use tffix::syntax::text::quote;
use tffix::syntax::{Dialect, Expr, Source, parse_body};

use crate::project::{FIXED, IMPORTED, Project, assert_snapshot, repository};

/// The fixture with code before it, but after any byte order mark.
fn with_start(path: &std::path::Path, start: &str) -> Vec<u8> {
    let bytes = fs::read(path).unwrap();
    let (mark, rest) = bytes.split_at(if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
    [mark, start.as_bytes(), rest].concat()
}

#[test]
fn each_known_difference_is_fixed_around_or_refused() {
    let mut paths: Vec<_> =
        fs::read_dir(repository().join("tests/fixtures/hcl")).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let (project, mut refused) = (Project::new(&[]), String::new());
    let names: Vec<_> = paths.iter().map(|path| path.file_stem().unwrap().to_str().unwrap()).collect();
    for (name, path) in names.iter().zip(&paths) {
        project.write(&format!("{name}/main.tf"), with_start(path, IMPORTED));
    }
    let report: serde_json::Value = serde_json::from_str(&project.run("--format json").exits(2).out).unwrap();
    for (name, path) in names.iter().zip(&paths) {
        let is_its = |it: &&serde_json::Value| it["kind"] == "error" && it["path"] == format!("{name}/main.tf");
        let error = report["diagnostics"].as_array().unwrap().iter().find(is_its);
        refused.extend(error.map(|error| format!("{name}: {}\n", error["message"].as_str().unwrap())));
        let start = if error.is_some() { IMPORTED } else { FIXED };
        assert_eq!(fs::read(project.path(&format!("{name}/main.tf"))).unwrap(), with_start(path, start), "{name}");
    }
    assert_snapshot("refused_syntax", &refused);
}

#[test]
fn an_empty_heredoc_hides_nothing() {
    let source = Source::new("", "a = <<E\nE\nb = x.y\nc = <<E\n${z.w}\nE is not the end\nE\n");
    let body = parse_body(&source, Dialect::Terraform).unwrap();
    let found: Vec<_> = body.items().iter().flat_map(|item| item.traversals()).map(Expr::text).collect();
    assert_eq!(found, ["x.y", "z.w"]);
}

#[test]
fn loop_variables_shadow_references() {
    let text = "a {\n  dynamic \"d\" {\n    for_each = d.outer\n    content {\n      v = [for x in x.list : \"${x.y}${d.value}%{for q in q.all}${q.r}%{endfor}${free.one[x]}\"]\n    }\n  }\n}\n";
    let body = parse_body(&Source::new("", text), Dialect::Terraform).unwrap();
    assert_eq!(
        body.items()[0].traversals().into_iter().map(Expr::text).collect::<Vec<_>>(),
        ["d.outer", "x.list", "q.all", "free.one[x]"]
    );
}

#[test]
fn any_text_survives_quoting() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let text: String = (0..random.usize(..8))
            .map(|_| random.choice(['$', '%', '{', '}', '"', '\\', '\n', '\0', 'é', 'n', 'u', '~']).unwrap())
            .collect();
        assert_eq!(Expr::parse(quote(&text)).unwrap().string(), Some(text));
    }
}

#[test]
fn no_soup_of_tokens_panics_the_parser() {
    let tokens = [
        "a", " = ", "{", "}", "[", "]", "(", ")", "\"", "${", "%{", "<<E\n", "\nE\n", "\n", ",", ":", "?", "for ",
        " in ", ".", "*", "#", "/*", "*/", "é", "1", "\\", "\r", "$",
    ];
    let mut random = fastrand::Rng::with_seed(2);
    let parses = |_: &usize| {
        let soup: String = (0..random.usize(..12)).map(|_| random.choice(tokens).unwrap()).collect();
        parse_body(&Source::new("", format!("a = {soup}\n")), Dialect::Recipe).is_ok()
    };
    assert!((0..20_000).filter(parses).count() > 100);
}
