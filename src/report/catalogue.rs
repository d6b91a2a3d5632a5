//! Recipes as documentation: the list, one recipe's explanation, and the page of all.

use std::fmt::Write;

use super::diff;
use crate::recipe::{Catalogue, Example, Recipe, Safety};
use crate::run::examples::{Files, split};

fn kind(recipe: &Recipe) -> &'static str {
    let edits_programs = !recipe.program_rules.iter().all(|rule| rule.only_reports());
    match recipe.safety {
        _ if recipe.opt_in => "opt-in",
        _ if !edits_programs && recipe.rules.iter().all(|rule| rule.only_reports()) => "finding",
        Safety::Safe if edits_programs || !recipe.rules.iter().all(|rule| rule.crossing.is_some()) => "safe",
        _ => "migration",
    }
}

pub fn list(catalogue: &Catalogue) -> String {
    let width = catalogue.entries.iter().map(|entry| entry.id.len()).max().unwrap_or_default();
    catalogue
        .recipes()
        .map(|recipe| format!("{:width$}  {:9}  {}\n", recipe.id, kind(recipe), recipe.summary))
        .collect()
}

/// The diff from one set of an example's files to another.
pub fn files_diff(before: &Files, after: &Files, is_coloured: bool) -> String {
    let paths: std::collections::BTreeSet<_> =
        before.keys().chain(after.keys()).filter(|path| before.get(*path) != after.get(*path)).collect();
    let file = |path: &std::path::PathBuf| {
        diff::unified(
            &path.display().to_string(),
            before.get(path).map(String::as_str),
            after.get(path).map_or("", String::as_str),
            is_coloured,
        )
    };
    paths.into_iter().map(file).collect()
}

fn example_diff(example: &Example, is_coloured: bool) -> Option<String> {
    Some(files_diff(&split(&example.before), &split(example.after.as_ref()?), is_coloured))
}

pub fn explain(recipe: &Recipe, is_coloured: bool) -> String {
    let mut text = format!("{} ({})\n{}\n\n{}\n", recipe.id, kind(recipe), recipe.summary, recipe.explanation);
    if !recipe.errors.is_empty() {
        text += &recipe.errors.iter().fold("\nCures:\n".to_owned(), |text, error| format!("{text}  {error}\n"));
    }
    for (example, diff) in
        recipe.examples.iter().filter_map(|example| Some((example, example_diff(example, is_coloured)?)))
    {
        let flags: String = example.target.iter().map(|target| format!(" --target {target}")).collect();
        let _ = write!(
            text,
            "\nExample{}{flags}: {}\n{diff}",
            if flags.is_empty() { "" } else { " with" },
            example.about.as_deref().unwrap_or_default()
        );
    }
    text
}

pub fn markdown(catalogue: &Catalogue) -> String {
    let mut page = "# Recipes\n\nSearch this page for the error that you see. `tffix recipe explain ID` shows all of a recipe's examples.\n\
        The page is the output of `tffix recipe list --markdown`.\n\n| Recipe | Kind | Does |\n|---|---|---|\n"
        .to_owned();
    for recipe in catalogue.recipes() {
        let _ = writeln!(
            page,
            "| [`{}`](#{}) | {} | {} |",
            recipe.id,
            recipe.id.replace(['/', '.'], ""),
            kind(recipe),
            recipe.summary.replace('|', "\\|")
        );
    }
    for recipe in catalogue.recipes() {
        let _ =
            write!(page, "\n## {}\n\n{} ({}).\n\n{}\n", recipe.id, recipe.summary, kind(recipe), recipe.explanation);
        if !recipe.errors.is_empty() {
            let _ = write!(page, "\nCures:\n\n```text\n{}\n```\n", recipe.errors.join("\n"));
        }
        let shortest =
            recipe.examples.iter().filter_map(|example| example_diff(example, false)).min_by_key(String::len);
        page.extend(shortest.map(|diff| format!("\n```diff\n{diff}```\n")));
    }
    page
}
