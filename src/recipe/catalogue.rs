//! All recipes and tables, built in or the user's, and the choice among them.

use std::borrow::Cow;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use walkdir::WalkDir;

use super::header::Header;
use super::{Glob, Phase, Recipe, Rule};
use crate::module::{Tables, read_source};
use crate::syntax::text::closest;
use crate::syntax::{Source, SyntaxError};

include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

#[derive(Clone)]
pub struct Entry {
    pub id: Cow<'static, str>,
    pub opt_in: bool,
    pub triggers: Vec<Cow<'static, str>>,
    /// The text of a built-in recipe, which is parsed on first use.
    built_in: Option<&'static str>,
    recipe: Arc<OnceLock<Recipe>>,
}

impl Entry {
    pub fn is_built_in(&self) -> bool {
        self.built_in.is_some()
    }
}

#[derive(Clone)]
pub struct Catalogue {
    /// Sorted by id.
    pub entries: Vec<Entry>,
    pub tables: Tables,
    with_examples: bool,
}

impl Catalogue {
    /// Runs do not need the examples, which are most of the text.
    pub fn built_in(with_examples: bool) -> Self {
        let entry = |&(id, opt_in, triggers, text): &(&'static str, bool, &[&'static str], &'static str)| Entry {
            id: id.into(),
            opt_in,
            triggers: triggers.iter().map(|trigger| Cow::from(*trigger)).collect(),
            built_in: Some(text),
            recipe: Arc::default(),
        };
        let mut tables = Tables::default();
        TABLES.iter().for_each(|&(name, text)| tables.add(name, text));
        let mut entries: Vec<_> = RECIPES.iter().map(entry).collect();
        entries.sort_by(|a, b| a.id.cmp(&b.id));
        Self { entries, tables, with_examples }
    }

    pub fn recipe<'a>(&'a self, entry: &'a Entry) -> &'a Recipe {
        entry.recipe.get_or_init(|| {
            let text = entry.built_in.unwrap_or_default();
            let text = if self.with_examples { text } else { text.split("\n[[example]]").next().unwrap_or(text) };
            Recipe::load(&Source::new(&*entry.id, text), &self.tables)
                .unwrap_or_else(|error| panic!("built-in recipe {}: {error}", entry.id))
        })
    }

    pub fn recipes(&self) -> impl Iterator<Item = &Recipe> {
        self.entries.iter().map(|entry| self.recipe(entry))
    }

    pub fn find(&self, id: &str) -> Result<&Entry, String> {
        self.entries.iter().find(|entry| entry.id == id).ok_or_else(|| self.unknown(id))
    }

    fn unknown(&self, id: &str) -> String {
        let hint = closest(id, self.entries.iter().map(|entry| &*entry.id));
        format!(
            "no recipe matches `{id}`{}",
            if hint.is_empty() { "; `tffix recipe list` shows them all" } else { &hint }
        )
    }

    /// Adds the recipes and tables under a folder, and returns what is wrong with any.
    pub fn add_folder(&mut self, folder: &Path) -> Vec<SyntaxError> {
        let (mut errors, mut recipes) = (Vec::new(), Vec::new());
        for found in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            let added = found.map_err(|error| unreadable(folder, &error)).and_then(|found| {
                match found.path().extension().and_then(|ending| ending.to_str()) {
                    Some("table") => self.add_table(folder, &read_source(found.path())?)?,
                    Some("toml") if found.file_name() != "tffix.toml" => recipes.push(read_source(found.path())?),
                    _ => {}
                }
                Ok(())
            });
            errors.extend(added.err());
        }
        errors.extend(recipes.iter().filter_map(|source| self.add_recipe(source).err()));
        errors
    }

    fn add_table(&mut self, folder: &Path, source: &Arc<Source>) -> Result<(), SyntaxError> {
        let text = source.text[source.first_offset()..].trim_end();
        if let Some(line) = Tables::first_unsorted(text) {
            return Err(SyntaxError::new(source, source.line_starts()[line - 1], "a table's lines are sorted by key"));
        }
        let name = source.path.strip_prefix(folder).unwrap_or(&source.path).with_extension("");
        self.tables.add(name.display().to_string().replace('\\', "/"), text.to_owned());
        Ok(())
    }

    pub fn add_recipe(&mut self, source: &Arc<Source>) -> Result<(), SyntaxError> {
        let recipe = Recipe::load(source, &self.tables)?;
        let header: Header = SyntaxError::from_toml(source)?;
        let triggers = header.triggers().into_iter().map(Cow::from).collect();
        let entry = Entry {
            id: header.id.into(),
            opt_in: header.opt_in,
            triggers,
            built_in: None,
            recipe: Arc::new(recipe.into()),
        };
        match self.entries.binary_search_by(|known| known.id.cmp(&entry.id)) {
            Ok(at) if self.entries[at].is_built_in() => self.entries[at] = entry,
            Ok(_) => {
                let at = source.text.find(&*entry.id).unwrap_or_default();
                return Err(SyntaxError::new(source, at, format!("another recipe has the id `{}`", entry.id)));
            }
            Err(at) => self.entries.insert(at, entry),
        }
        Ok(())
    }

    /// A glob of ids, which must match a recipe.
    pub fn glob(&self, pattern: &str) -> Result<Glob, String> {
        Some(Glob::new(pattern))
            .filter(|glob| self.entries.iter().any(|entry| glob.matches(&entry.id)))
            .ok_or_else(|| self.unknown(pattern))
    }
}

fn unreadable(folder: &Path, error: &walkdir::Error) -> SyntaxError {
    let cause = error.io_error().map_or(error.to_string(), ToString::to_string);
    SyntaxError::new(&Source::new(error.path().unwrap_or(folder), ""), 0, format!("cannot read recipes: {cause}"))
}

#[derive(Default)]
pub struct Selection {
    pub select: Vec<Glob>,
    pub ignore: Vec<Glob>,
    /// Whether `select` is from the command line.
    pub is_from_flags: bool,
}

impl Selection {
    pub fn includes(&self, entry: &Entry) -> bool {
        let chosen = self.select.is_empty() || self.select.iter().any(|glob| glob.matches(&entry.id));
        chosen && (!entry.opt_in || self.names(&entry.id)) && !self.ignore.iter().any(|glob| glob.matches(&entry.id))
    }

    pub fn has_exactly(&self, id: &str) -> bool {
        self.select.iter().any(|glob| glob.text == id)
    }

    /// Whether the user says that the code is what the rule's marker or crossing asks for. A list of recipes in
    /// `tffix.toml` says no such thing of generated code, or of the provider that code was written for.
    pub fn vouches_for(&self, id: &str, rule: &Rule) -> bool {
        match rule.phase() {
            Phase::Language => self.names(id),
            Phase::Crossing => self.is_from_flags && self.has_exactly(id),
            _ => self.is_from_flags && self.names(id),
        }
    }

    /// Whether it has the id, or a glob that starts with the id's group.
    pub fn names(&self, id: &str) -> bool {
        self.select.iter().any(|glob| glob.matches(id) && glob.text.split('/').next() == id.split('/').next())
    }
}
