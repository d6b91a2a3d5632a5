//! Picks the rules that a file's text can match, without parsing it and without loading the other recipes.

use std::sync::OnceLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::need::{Need, Text};
use crate::module::{File, Module, Role};
use crate::recipe::header::PROGRAM_TRIGGER;
use crate::recipe::{Catalogue, Entry, Rule, Selection, Subject};

/// A recipe's position in the catalogue, and a rule's in the recipe.
pub type Candidate = (usize, usize);

pub struct Screen {
    by_type: FxHashMap<String, Vec<usize>>,
    /// Recipes that any text with this in it may match.
    by_text: Vec<(String, Vec<usize>)>,
    /// The first words of all types, such as a provider's name and `_`.
    type_starts: Vec<Finder<'static>>,
    included: Vec<usize>,
    /// By recipe and rule; `None` for a rule that cannot apply in this run.
    needs: Vec<OnceLock<Vec<Option<Need>>>>,
}

impl Screen {
    pub fn new(catalogue: &Catalogue, selection: &Selection) -> Self {
        let included: Vec<_> =
            (0..catalogue.entries.len()).filter(|&at| selection.includes(&catalogue.entries[at])).collect();
        let (mut by_type, mut by_text) =
            (FxHashMap::<String, Vec<usize>>::default(), FxHashMap::<String, Vec<usize>>::default());
        let mut starts = Vec::new();
        for (at, trigger) in
            included.iter().flat_map(|&at| catalogue.entries[at].triggers.iter().map(move |trigger| (at, trigger)))
        {
            let (map, text) = trigger.strip_suffix('*').map_or((&mut by_type, &**trigger), |text| (&mut by_text, text));
            map.entry(text.to_owned()).or_default().push(at);
            starts.extend(text.find('_').map(|end| &text[..=end]).filter(|start| !starts.contains(start)));
        }
        let type_starts = starts.into_iter().map(|start| Finder::new(start).into_owned()).collect();
        let needs = catalogue.entries.iter().map(|_| OnceLock::new()).collect();
        Self { by_type, by_text: by_text.into_iter().collect(), type_starts, included, needs }
    }

    /// Every rule of every chosen recipe.
    pub fn everything(&self, catalogue: &Catalogue) -> Vec<Candidate> {
        let rules = |&at: &usize| (0..catalogue.recipe(&catalogue.entries[at]).rules.len()).map(move |rule| (at, rule));
        self.included.iter().flat_map(rules).collect()
    }

    /// The chosen recipes that have rules for programs.
    pub fn for_programs(&self) -> &[usize] {
        self.by_type.get(PROGRAM_TRIGGER).map_or(&[], Vec::as_slice)
    }

    /// The labels in a text that may be types.
    fn types<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let word = |at: usize| {
            let length =
                text[at..].bytes().position(|byte| !byte.is_ascii_alphanumeric() && !matches!(byte, b'_' | b'-'));
            let (word, rest) = text[at..].split_at(length.unwrap_or(text.len() - at));
            (!rest.starts_with('.')).then_some(word)
        };
        let mut types: Vec<_> =
            self.type_starts.iter().flat_map(|start| start.find_iter(text.as_bytes())).filter_map(word).collect();
        types.sort_unstable();
        types.dedup();
        types
    }

    /// In the order in which they run. `can_apply` is `None` for a rule that is off in this run, and
    /// otherwise says whether its recipe is selected by name.
    pub fn candidates(
        &self,
        catalogue: &Catalogue,
        module: &Module,
        file: &File,
        can_apply: impl Fn(&Entry, &Rule) -> Option<bool>,
    ) -> Vec<Candidate> {
        let text = &*file.source.text;
        let types = self.types(text);
        let by_text = self.by_text.iter().filter(|(part, _)| text.contains(part)).map(|(_, recipes)| recipes);
        let mut recipes: Vec<usize> =
            types.iter().filter_map(|it| self.by_type.get(*it)).chain(by_text).flatten().copied().collect();
        recipes.sort_unstable();
        recipes.dedup();
        let mut found = Vec::new();
        for at in recipes {
            let (entry, tables) = (&catalogue.entries[at], &catalogue.tables);
            let rules = &catalogue.recipe(entry).rules;
            let needs = self.needs[at].get_or_init(|| {
                rules.iter().map(|rule| can_apply(entry, rule).map(|is_named| Need::of(rule, is_named))).collect()
            });
            for (position, (rule, need)) in rules.iter().zip(needs).enumerate() {
                // JSON spells blocks in its own way.
                let is_met = |subject| {
                    need.as_ref().is_some_and(|need| {
                        file.role == Role::Json || need.is_met(&Text { module, tables, text, subject })
                    })
                };
                let has_start = |glob: &crate::recipe::Glob| {
                    glob.text.split(['*', '?']).next().is_some_and(|start| start.contains('_'))
                };
                let passes = match rule.selector.subject {
                    Subject::Resource | Subject::Data if rule.selector.names.wanted.iter().all(has_start) => {
                        types.iter().any(|it| rule.selector.names.accepts(it) && is_met(Some(it)))
                    }
                    _ => is_met(None),
                };
                found.extend(passes.then_some((at, position)));
            }
        }
        found
    }
}
