//! Runs a recipe's examples, on files that exist only in memory.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::settings::CONSTRAINTS;
use super::{Access, Diagnostic, Options, Outcome, Settings, parse_target, plan_module};
use crate::module::{File, Module, World};
use crate::program::Language;
use crate::recipe::format::listed;
use crate::recipe::{Catalogue, Example, Glob, Selection};
use crate::syntax::Source;

pub type Files = BTreeMap<PathBuf, String>;

const MARK: &str = "#--- ";

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("missed: the recipe changed nothing")]
    Missed(Files),
    #[error("noisy: the recipe changed code that should stay")]
    Noisy(Files),
    #[error("wrong: the result differs from `after`")]
    Wrong(Files),
    #[error("unstable: a second run changed the result")]
    Unstable(Files),
    #[error("{0}")]
    Other(String),
}

/// The files of an example's `before` or `after`.
pub fn split(text: &str) -> Files {
    let (mut files, mut name) = (Files::new(), "main.tf");
    for line in text.split_inclusive('\n') {
        match line.strip_prefix(MARK) {
            Some(next) => name = next.trim(),
            None => *files.entry(Path::new("/").join(name)).or_default() += line,
        }
    }
    // The blank line before a mark only sets the files apart.
    files.values_mut().for_each(|text| *text = format!("{}\n", text.replace("\r\n", "\n").trim_end()));
    files
}

/// Fixes all modules among the files.
pub fn fix_files(settings: &Settings, files: &Files) -> (Files, Vec<Diagnostic>) {
    let world = World::imagined(&settings.catalogue.tables, files);
    let (mut fixed, mut diagnostics) = (files.clone(), Vec::new());
    for folder in files.keys().filter_map(|path| path.parent()).collect::<BTreeSet<_>>() {
        let programs = files.iter().filter(|(path, _)| path.parent() == Some(folder) && Language::of(path).is_some());
        let programs =
            programs.map(|(path, text)| Module::new(folder.to_owned(), vec![File::new(Source::new(path, text))]));
        for module in [Some(world.load(folder)), world.unit(folder)].into_iter().flatten().chain(programs) {
            module.files.iter().for_each(|file| file.parse());
            let plan = plan_module(settings, &world, &module, &Access::default());
            fixed.extend(plan.changes.into_iter().map(|change| (change.path, change.after)));
            diagnostics.extend(plan.diagnostics);
        }
    }
    (fixed, diagnostics)
}

/// The settings under which an example runs: its recipe alone, not selected by name unless it is opt-in.
pub fn settings_for(catalogue: Catalogue, id: &str, example: &Example) -> Result<Settings, String> {
    let is_opt_in = catalogue.find(id)?.opt_in;
    let others = catalogue.entries.iter().filter(|entry| entry.id != id && entry.id != CONSTRAINTS);
    let selection = Selection {
        select: if is_opt_in { vec![Glob::new(id), Glob::new(CONSTRAINTS)] } else { Vec::new() },
        ignore: others.map(|entry| Glob::new(&entry.id)).collect(),
        is_from_flags: true,
    };
    let targets = example.target.iter().map(|target| parse_target(target)).collect::<Result<Vec<_>, _>>()?;
    Ok(Settings::new(
        catalogue,
        Options { selection, migrate: true, targets: targets.concat().into_iter().collect(), ..Options::default() },
    ))
}

pub fn run(settings: &Settings, example: &Example) -> Result<(), Failure> {
    let before = split(&example.before);
    let (result, diagnostics) = fix_files(settings, &before);
    let messages = |outcome| {
        let said = diagnostics.iter().filter(|it| it.outcome == outcome);
        said.map(|it| format!("line {}: {} {}", it.at.line, it.message, it.help.as_deref().unwrap_or_default()))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let (errors, findings, wanted) = (messages(Outcome::Error), messages(Outcome::Finding), listed(&example.reports));
    if !errors.is_empty() {
        return Err(Failure::Other(errors));
    }
    if wanted.is_empty() && !findings.is_empty() {
        return Err(Failure::Other(format!("noisy: no finding was expected\n{findings}")));
    }
    match example.after.as_deref().map(split) {
        None if result != before => return Err(Failure::Noisy(result)),
        Some(_) if result == before => return Err(Failure::Missed(result)),
        Some(after) if result != after => return Err(Failure::Wrong(result)),
        _ => {}
    }
    if let Some(words) = wanted.iter().find(|words| !findings.contains(*words)) {
        return Err(Failure::Other(format!("missed: no finding says `{words}`\n{findings}")));
    }
    Some(fix_files(settings, &result).0)
        .filter(|again| *again != result)
        .map_or(Ok(()), |again| Err(Failure::Unstable(again)))
}
