//! The main command: plan, write, report.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::arguments::{Arguments, Format};
use super::{Failure, Status, config, is_coloured, print, print_styled, read_input, say};
use crate::discover::{Folder, Listed, Tree};
use crate::edit::write::{self, WriteError};
use crate::module::{Role, decode};
use crate::program::Language;
use crate::report::{Report, diff, github, json, sarif, summary, text};
use crate::run::{Diagnostic, Input, Location, Outcome, Plan, SettingsFor, plan_tree};

pub fn run(arguments: &Arguments) -> Result<Status, Failure> {
    let working = std::env::current_dir()?.canonicalize()?;
    let writes = !arguments.dry_run && !arguments.check;
    let (mut tree, input) = match &arguments.paths[..] {
        [dash] if dash == Path::new("-") => {
            from_input(arguments, &working, writes).map(|(tree, input)| (tree, Some(input)))?
        }
        paths if arguments.stdin_filename.is_some() || paths.contains(&PathBuf::from("-")) => {
            return Err("standard input is the only PATH when it is used: `tffix --stdin-filename NAME -`".into());
        }
        paths => (Tree::of(paths), None),
    };
    let configs: BTreeSet<_> = tree.folders.iter().map(|folder| folder.config.clone()).collect();
    let configs = if configs.is_empty() { BTreeSet::from([None]) } else { configs };
    let settings =
        configs.into_iter().map(|path| config::settings(arguments, path.as_deref()).map(|settings| (path, settings)));
    let settings: SettingsFor = settings.collect::<Result<_, _>>()?;
    let unfinished = finish_interrupted(&mut tree, writes && input.is_none());

    let mut report = Report {
        plans: plan_tree(&tree, &settings, &working, input.as_ref()),
        is_written: writes,
        looks_upwards: arguments.paths.iter().all(|path| path.is_relative()),
        working,
    };
    report.plans.push(Plan { diagnostics: unfinished, ..Plan::default() });
    match (&input, writes) {
        (None, true) if report.plans.len() > 8 => report.plans.par_iter_mut().for_each(apply),
        (None, true) => report.plans.iter_mut().for_each(apply),
        (Some(input), true) => {
            print(report.changes().into_values().next().map_or(&input.text, |change| &change.after))?
        }
        (_, false) => {}
    }
    show(arguments, &report, &settings, input.is_some() && writes)?;

    // Freeing these would only delay the exit.
    std::mem::forget((settings, tree));

    let diagnostics = || report.plans.iter().flat_map(|plan| &plan.diagnostics);
    Ok(if diagnostics().any(|it| it.outcome == Outcome::Error) {
        Status::Error
    } else if arguments.check && diagnostics().any(Diagnostic::fails_check) {
        Status::Findings
    } else {
        Status::Success
    })
}

/// The folder of `--stdin-filename` with the input in that file's place, or else a module of the input alone.
fn from_input(arguments: &Arguments, working: &Path, echoes: bool) -> Result<(Tree, Input), Failure> {
    let path = working.join(arguments.stdin_filename.as_deref().unwrap_or(Path::new("stdin.tf")));
    let (parent, name) = (path.parent().unwrap_or(working), path.file_name().unwrap_or_default().display().to_string());
    let parent = parent.canonicalize().unwrap_or(parent.to_owned());
    let bytes = read_input()?;
    let input = decode(&parent.join(&name), bytes.clone()).or_else(|error| {
        print(if echoes { &bytes[..] } else { &[] })?;
        Err(Failure::Located(vec![(&error).into()]))
    })?;
    let mut folder = Folder::list(&parent)
        .or_else(|_| Folder::list(working).map(|folder| Folder { path: parent, files: Vec::new(), ..folder }))?;
    folder.files.retain(|file| arguments.stdin_filename.is_some() && file.name != name);
    folder.programs.clear();
    let list = if Language::of(&path).is_some() { &mut folder.programs } else { &mut folder.files };
    list.push(Listed { name, is_symlink: false, is_ignored: false, is_named: true });
    Ok((Tree { folders: vec![folder], ..Tree::default() }, input))
}

fn write_error(error: &WriteError) -> Diagnostic {
    Diagnostic::error(Location::file(&error.path), format!("cannot write it: {error}"))
}

/// Completes the writes of a killed run. A module that stays half written is left out.
fn finish_interrupted(tree: &mut Tree, writes: bool) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    tree.folders.retain_mut(|folder| {
        let error = match folder
            .has_journal
            .then(|| writes.then(|| write::recover(&folder.path, |name| Role::of(name).is_some())))
        {
            None => return true,
            Some(Some(Ok(()))) => {
                // It may have made a new file.
                let known = |file: &Listed| folder.files.iter().any(|it| it.name == file.name);
                let new: Vec<_> = Folder::list(&folder.path)
                    .into_iter()
                    .flat_map(|it| it.files)
                    .filter(|file| !known(file))
                    .collect();
                folder.files.extend(new);
                return true;
            }
            Some(Some(Err(error))) => write_error(&error),
            Some(None) => {
                Diagnostic::error(Location::file(&folder.path), "an earlier run was stopped while it wrote this module")
            }
        };
        let help = format!(
            "`tffix` finishes that work; or restore the folder from version control and delete its {}",
            write::JOURNAL
        );
        errors.push(Diagnostic { help: Some(help), ..error });
        false
    });
    errors
}

fn apply(plan: &mut Plan) {
    if plan.changes.is_empty() {
        return;
    }
    match write::write(&plan.folder, &plan.changes) {
        Ok(()) => plan.diagnostics.iter_mut().for_each(|it| it.at = it.at_after.take().unwrap_or(it.at.clone())),
        Err(error) => {
            plan.diagnostics.retain(|it| !matches!(it.outcome, Outcome::Fix(_)));
            plan.diagnostics.push(Diagnostic {
                help: Some("a module is fixed whole or not at all; run tffix again once this is mended".into()),
                ..write_error(&error)
            });
            (plan.changes, plan.next_steps) = Default::default();
        }
    }
}

/// Standard output gets one result: the fixed input, a format's document, the diff or the findings.
fn show(arguments: &Arguments, report: &Report, settings: &SettingsFor, output_is_taken: bool) -> Result<(), Failure> {
    let document = match arguments.format {
        Format::Text => None,
        Format::Json => Some(format!("{:#}\n", json::render(report))),
        Format::Github => Some(github::render(report)),
        Format::Sarif => {
            let ids: BTreeSet<_> = report.diagnostics().into_iter().map(|it| &*it.recipe).collect();
            let recipe = |id| {
                settings.values().find_map(|it| {
                    Some((id, it.catalogue.recipe(it.catalogue.entries.iter().find(|entry| entry.id == id)?)))
                })
            };
            Some(format!("{:#}\n", sarif::render(report, &ids.into_iter().filter_map(recipe).collect())))
        }
    };
    let shows_diff = arguments.dry_run && document.is_none();
    let (mut findings, mut asides) = (String::new(), String::new());
    for diagnostic in report.outstanding() {
        let stream = match diagnostic.outcome {
            Outcome::Error | Outcome::Skipped => &mut asides,
            _ if document.is_some() => continue,
            Outcome::Fix(_) if !arguments.check => continue,
            _ if shows_diff || output_is_taken => &mut asides,
            _ => &mut findings,
        };
        *stream += &text::render(report, diagnostic);
    }
    if shows_diff {
        let (changes, is_coloured) = (Vec::from_iter(report.changes()), is_coloured());
        let render = |(path, change): &(String, &write::Change)| {
            diff::unified(path, change.before.as_deref(), &change.after, is_coloured)
        };
        print(if changes.len() > 8 {
            changes.par_iter().map(render).collect::<String>()
        } else {
            changes.iter().map(render).collect()
        })?;
    }
    match document {
        Some(document) if output_is_taken => say(&document),
        Some(document) => print(document)?,
        None => print_styled(&findings)?,
    }
    say(&(asides + &summary::render(report)));
    Ok(())
}
