//! Picks the rules that a file's text can match, without parsing it and without loading the other recipes.

use std::sync::OnceLock;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;

use super::need::{Need, Text};
use super::outline::{Outline, Region};
use crate::module::{File, Module, Role};
use crate::recipe::header::{CROSSING, PROGRAM_TRIGGER};
use crate::recipe::{Catalogue, Entry, Glob, Rule, Selection, Subject};

/// A recipe's position in the catalogue, and a rule's in the recipe.
pub type Candidate = (usize, usize);

/// `None` for a rule that is off in this run, and otherwise whether its recipe is selected by name.
type CanApply<'a> = &'a dyn Fn(&Entry, &Rule) -> Option<bool>;

/// A place where a rule may match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    pub candidate: Candidate,
    /// Its position in the module.
    pub file: usize,
    /// An offset in the one block, or `None` for any block.
    pub offset: Option<usize>,
}

pub struct Screen {
    by_type: FxHashMap<String, Vec<usize>>,
    /// Recipes that any text with this in it may match.
    by_text: Vec<(String, Vec<usize>)>,
    /// The first words of all types, such as a provider's name and `_`.
    type_starts: Vec<Finder<'static>>,
    /// Whether a rule may start at a reference to a type that the outline does not see.
    reads_any_type: bool,
    included: Vec<usize>,
    /// By recipe and rule; `None` for a rule that cannot apply in this run.
    needs: Vec<OnceLock<Vec<Option<Need>>>>,
}

impl Screen {
    pub fn new(catalogue: &Catalogue, selection: &Selection, has_targets: bool) -> Self {
        let included: Vec<_> =
            (0..catalogue.entries.len()).filter(|&at| selection.includes(&catalogue.entries[at])).collect();
        let (mut by_type, mut by_text) =
            (FxHashMap::<String, Vec<usize>>::default(), FxHashMap::<String, Vec<usize>>::default());
        let mut starts = Vec::new();
        for (at, trigger) in
            included.iter().flat_map(|&at| catalogue.entries[at].triggers.iter().map(move |trigger| (at, trigger)))
        {
            let Some(trigger) = trigger.strip_prefix(CROSSING).map_or(Some(&**trigger), |rest| {
                (has_targets || selection.names(&catalogue.entries[at].id)).then_some(rest)
            }) else {
                continue;
            };
            let (map, text) = trigger.strip_suffix('*').map_or((&mut by_type, trigger), |text| (&mut by_text, text));
            map.entry(text.to_owned()).or_default().push(at);
            starts.extend(
                text.find('_').filter(|end| *end > 0).map(|end| &text[..=end]).filter(|start| !starts.contains(start)),
            );
        }
        // Selecting a recipe by name stands in for its marker.
        by_text.insert(
            String::new(),
            included
                .iter()
                .copied()
                .filter(|&at| selection.names(&catalogue.entries[at].id))
                .chain(by_text.get("").into_iter().flatten().copied())
                .collect(),
        );
        let type_starts = starts.into_iter().map(|start| Finder::new(start).into_owned()).collect();
        let needs = catalogue.entries.iter().map(|_| OnceLock::new()).collect();
        let reads_any_type =
            has_targets || !selection.select.is_empty() || catalogue.entries.iter().any(|entry| !entry.is_built_in());
        Self { reads_any_type, by_type, by_text: by_text.into_iter().collect(), type_starts, included, needs }
    }

    /// Every rule of every chosen recipe, in every file.
    pub fn everything(&self, catalogue: &Catalogue, module: &Module) -> Vec<Hit> {
        let rules = |&at: &usize| (0..catalogue.recipe(&catalogue.entries[at]).rules.len()).map(move |rule| (at, rule));
        let in_files = |candidate| (0..module.files.len()).map(move |file| Hit { candidate, file, offset: None });
        self.included.iter().flat_map(rules).flat_map(in_files).collect()
    }

    /// The chosen recipes that have rules for programs.
    pub fn for_programs(&self) -> &[usize] {
        self.by_type.get(PROGRAM_TRIGGER).map_or(&[], Vec::as_slice)
    }

    /// The rules of a recipe that are on in this run, each with what it needs.
    fn needs<'s>(
        &'s self,
        catalogue: &'s Catalogue,
        at: usize,
        can_apply: CanApply,
    ) -> impl Iterator<Item = (Candidate, &'s Rule, &'s Need)> {
        let entry = &catalogue.entries[at];
        let rules = &catalogue.recipe(entry).rules;
        let need = |rule| can_apply(entry, rule).map(|is_named| Need::of(rule, is_named));
        let needs = self.needs[at].get_or_init(|| rules.iter().map(need).collect());
        rules
            .iter()
            .zip(needs)
            .enumerate()
            .filter_map(move |(position, (rule, need))| Some(((at, position), rule, need.as_ref()?)))
    }

    /// In the order in which they run. `counts` tells the files in which a fix may start.
    pub fn hits(
        &self,
        catalogue: &Catalogue,
        module: &Module,
        counts: &dyn Fn(&File) -> bool,
        can_apply: CanApply,
    ) -> Vec<Hit> {
        let outlines: Vec<_> =
            module.files.iter().map(|file| Outline::new(&file.source.text, &self.type_starts)).collect();
        let counted: Vec<_> = module.files.iter().map(|file| counts(file)).collect();
        // A fix may also start where such a file reads a block of another, even through a local.
        let reads_locals = counted.contains(&false)
            && outlines.iter().zip(&counted).any(|(outline, counts)| *counts && outline.has("local."));
        let is_read = |kind: &str| {
            outlines.iter().zip(&counted).any(|(outline, counts)| {
                let mut reads = outline.references.iter().filter(|(it, _)| *it == kind);
                reads.any(|(_, attribute)| *counts || (attribute.is_none() && reads_locals && outline.has("locals")))
            })
        };
        let is_due = |file: usize, block: &Region| counted[file] || is_read(block.kind.unwrap_or_default());
        let mut hits = Vec::new();
        for (file, outline) in outlines.iter().enumerate() {
            let is_plain = module.files[file].role != Role::Json && !self.reads_any_type;
            if is_plain && !counted[file] && !outline.blocks.iter().any(|block| is_due(file, block)) {
                continue;
            }
            let text = outline.whole.text();
            let is_met = |need: &Need, region| {
                need.is_met(&Text { tables: &catalogue.tables, module: &outlines, file: outline, region })
            };
            let is_json = module.files[file].role == Role::Json;
            let has = |part: &str| match part.split_once('_') {
                // The start of a type, which the outline has found if a block has it.
                Some((provider, "")) if !is_json && !provider.is_empty() => {
                    outline.blocks.iter().any(|block| block.kind.is_some_and(|kind| kind.starts_with(part)))
                }
                _ => text.contains(part),
            };
            let by_text = self.by_text.iter().filter(|(part, _)| has(part)).flat_map(|(_, recipes)| recipes);
            if is_json {
                // It spells blocks in its own way.
                let by_type =
                    self.by_type.iter().filter(|(kind, _)| text.contains(*kind)).flat_map(|(_, recipes)| recipes);
                let rules = by_text.chain(by_type).flat_map(|&at| self.needs(catalogue, at, can_apply));
                hits.extend(rules.map(|(candidate, ..)| Hit { candidate, file, offset: None }));
                continue;
            }
            let (typed, others): (Vec<_>, Vec<_>) =
                by_text.flat_map(|&at| self.needs(catalogue, at, can_apply)).partition(|(_, rule, _)| is_typed(rule));
            hits.extend(
                others.into_iter().filter(|(_, _, need)| is_met(need, &outline.whole)).map(|(candidate, ..)| Hit {
                    candidate,
                    file,
                    offset: None,
                }),
            );
            for block in outline.blocks.iter().filter(|block| is_due(file, block)) {
                let (kind, subject) =
                    (block.kind.unwrap_or_default(), if block.is_data { Subject::Data } else { Subject::Resource });
                let own =
                    self.by_type.get(kind).into_iter().flatten().flat_map(|&at| self.needs(catalogue, at, can_apply));
                for (candidate, rule, need) in own.chain(typed.iter().copied()) {
                    let passes = rule.selector.subject == subject
                        && rule.selector.names.accepts(kind)
                        && (block.is_garbled() || is_met(need, block));
                    hits.extend(passes.then_some(Hit { candidate, file, offset: Some(block.offset) }));
                }
            }
        }
        hits.sort_unstable();
        hits.dedup_by(|later, earlier| {
            later == earlier || (earlier.offset.is_none() && Hit { offset: None, ..*later } == *earlier)
        });
        hits
    }
}

/// Whether the outline finds every block that the rule selects.
fn is_typed(rule: &Rule) -> bool {
    let has_start = |glob: &Glob| glob.text.split(['*', '?']).next().is_some_and(|start| start.contains('_'));
    matches!(rule.selector.subject, Subject::Resource | Subject::Data)
        && rule.selector.names.wanted.iter().all(has_start)
}
