//! `tffix.toml`, and the settings that it makes with the flags.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use indexmap::IndexMap;
use serde::Deserialize;

use super::Failure;
use super::arguments::Arguments;
use crate::discover::CONFIG_FILE;
use crate::module::{TERRAFORM, read_source};
use crate::recipe::header::CROSSING;
use crate::recipe::{Catalogue, Glob, Selection};
use crate::run::{Diagnostic, Options, Settings, parse_target};
use crate::syntax::text::closest;
use crate::syntax::{Source, SyntaxError};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct ConfigFile {
    select: Vec<String>,
    ignore: Vec<String>,
    exclude: Vec<String>,
    recipes: Vec<PathBuf>,
    target: IndexMap<String, String>,
    per_path_ignores: IndexMap<String, Vec<String>>,
}

struct Config {
    file: ConfigFile,
    source: Arc<Source>,
}

fn located(errors: &[SyntaxError]) -> Failure {
    Failure::Located(errors.iter().map(Diagnostic::from).collect())
}

impl Config {
    fn read(path: Option<&Path>) -> Result<Self, Failure> {
        let source = path.map_or(Ok(Source::new("", "")), read_source).map_err(|error| located(&[error]))?;
        Ok(Self { file: SyntaxError::from_toml(&source).map_err(|error| located(&[error]))?, source })
    }

    fn folder(&self) -> &Path {
        self.source.path.parent().unwrap_or(Path::new(""))
    }

    /// An error at the first place where the file has the text.
    fn error(&self, near: &str, cause: impl ToString) -> Failure {
        let start = self.source.text.find(near).unwrap_or_default();
        located(&[SyntaxError { span: self.source.span(start..start + near.len()), cause: cause.to_string() }])
    }

    fn recipe_folders(&self, arguments: &Arguments) -> Vec<PathBuf> {
        let all =
            self.file.recipes.iter().map(|folder| self.folder().join(folder)).chain(arguments.recipes.iter().cloned());
        let unique: IndexMap<_, _> =
            all.map(|folder| (folder.canonicalize().unwrap_or(folder.clone()), folder)).collect();
        unique.into_values().collect()
    }

    fn globs(&self, catalogue: &Catalogue, patterns: &[String]) -> Result<Vec<Glob>, Failure> {
        patterns.iter().map(|pattern| catalogue.glob(pattern).map_err(|cause| self.error(pattern, cause))).collect()
    }

    fn paths(&self, patterns: &[String]) -> Result<Gitignore, Failure> {
        let mut builder = GitignoreBuilder::new(self.folder());
        for pattern in patterns {
            builder.add_line(None, pattern.trim_start_matches("./")).map_err(|error| self.error(pattern, error))?;
        }
        Ok(builder.build()?)
    }
}

pub fn catalogue(folders: &[PathBuf], with_examples: bool) -> Result<Catalogue, Failure> {
    let mut catalogue = Catalogue::built_in(with_examples);
    let errors: Vec<_> = folders.iter().flat_map(|folder| catalogue.add_folder(folder)).collect();
    if errors.is_empty() { Ok(catalogue) } else { Err(located(&errors)) }
}

/// The user's recipe folders, as seen from the working directory.
pub fn recipe_folders_here(arguments: &Arguments) -> Result<Vec<PathBuf>, Failure> {
    let nearest =
        std::env::current_dir()?.ancestors().map(|folder| folder.join(CONFIG_FILE)).find(|path| path.is_file());
    Ok(Config::read(nearest.as_deref())?.recipe_folders(arguments))
}

pub fn catalogue_here(arguments: &Arguments, with_examples: bool) -> Result<Catalogue, Failure> {
    catalogue(&recipe_folders_here(arguments)?, with_examples)
}

pub fn settings(arguments: &Arguments, path: Option<&Path>) -> Result<Settings, Failure> {
    let config = Config::read(path)?;
    let catalogue = catalogue(&config.recipe_folders(arguments), false)?;
    let of_flags =
        |patterns: &[String]| patterns.iter().map(|pattern| catalogue.glob(pattern)).collect::<Result<Vec<_>, _>>();
    let mut selection = Selection {
        select: config.globs(&catalogue, &config.file.select)?,
        ignore: config.globs(&catalogue, &config.file.ignore)?,
        is_from_flags: false,
    };
    if !arguments.select.is_empty() {
        selection = Selection { select: of_flags(&arguments.select)?, ignore: Vec::new(), is_from_flags: true };
    }
    selection.ignore.extend(of_flags(&arguments.ignore)?);

    let mut options =
        Options { selection, migrate: arguments.migrate, explains: arguments.verbose, ..Options::default() };
    for (name, version) in &config.file.target {
        check_target_name(&catalogue, name).map_err(|cause| config.error(name, cause))?;
        options
            .targets
            .extend(parse_target(&format!("{name}={version}")).map_err(|cause| config.error(version, cause))?);
    }
    for target in &arguments.target {
        check_target_name(&catalogue, target.split('=').next().unwrap_or_default())?;
        options.targets.extend(parse_target(target)?);
    }
    options.exclude = (!config.file.exclude.is_empty()).then(|| config.paths(&config.file.exclude)).transpose()?;
    for (pattern, ids) in &config.file.per_path_ignores {
        options.ignore_by_path.push((config.paths(std::slice::from_ref(pattern))?, config.globs(&catalogue, ids)?));
    }
    Ok(Settings::new(catalogue, options))
}

/// A target that no recipe knows is a typo, and raising a constraint for it would upgrade without any fixes.
fn check_target_name(catalogue: &Catalogue, name: &str) -> Result<(), String> {
    let providers = catalogue
        .entries
        .iter()
        .flat_map(|entry| &entry.triggers)
        .filter_map(|trigger| Some(trigger.trim_start_matches(CROSSING).split_once('_')?.0));
    let known = [TERRAFORM, "opentofu"].into_iter().chain(providers);
    let own =
        catalogue.entries.iter().filter(|entry| !entry.is_built_in()).flat_map(|entry| &catalogue.recipe(entry).rules);
    let is_own = own.into_iter().any(|rule| {
        rule.versions.iter().any(|(it, _)| it == name) || rule.crossing.as_ref().is_some_and(|(it, _)| it == name)
    });
    let hint = || closest(name, known.clone());
    if is_own || known.clone().any(|it| it == name) {
        Ok(())
    } else {
        Err(format!("no recipe knows the target `{name}`{}", hint()))
    }
}
