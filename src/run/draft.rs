//! A module on its way from what was read to what will be written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Location;
use crate::edit::write::Change;
use crate::edit::{Patch, layout};
use crate::module::{File, Module, Role};
use crate::syntax::{Source, Span, SyntaxError};

pub struct Draft<'a> {
    pub original: &'a Module,
    edited: Option<Module>,
    /// For each edited file, the original line of each of its lines.
    origins: BTreeMap<PathBuf, Vec<usize>>,
}

/// A place that can be found again after the text around it has changed.
#[derive(Clone)]
pub struct Anchor {
    path: PathBuf,
    original_line: usize,
    text: String,
    /// How often the text occurs earlier on its line.
    earlier: usize,
}

fn source_at<'m>(module: &'m Module, path: &Path) -> Option<&'m Arc<Source>> {
    module.files.iter().map(|file| &file.source).find(|source| source.path.as_os_str() == path.as_os_str())
}

impl<'a> Draft<'a> {
    pub fn new(original: &'a Module) -> Self {
        Self { original, edited: None, origins: BTreeMap::new() }
    }

    pub fn module(&self) -> &Module {
        self.edited.as_ref().unwrap_or(self.original)
    }

    /// Applies one round's patches, lays out the result and parses it again.
    pub fn apply(&mut self, patches: BTreeMap<PathBuf, Patch>) -> Result<(), SyntaxError> {
        let mut files = self.module().files.clone();
        for (path, patch) in patches {
            let at = files.iter().position(|file| file.source.path == path);
            let old = at.map_or_else(|| Source::new(&path, ""), |at| Arc::clone(&files[at].source));
            // A new file takes the line ends of its neighbours.
            let newline = files[at.unwrap_or_default()].source.newline();
            let spliced = patch.apply(&old.text, newline);
            // The edits to a program come laid out.
            let (text, offsets) = if self.original.program().is_some() {
                spliced.with_line_origins()
            } else {
                layout::tidy(&old.text, &spliced)
            };
            let earlier = self.origins.remove(&path);
            let original_line = |line: usize| {
                earlier
                    .as_ref()
                    .map_or(line, |origins| origins.get(line).or(origins.last()).copied().unwrap_or_default())
            };
            self.origins
                .insert(path.clone(), offsets.into_iter().map(|offset| original_line(old.line_of(offset))).collect());
            let file = File::new(Source::new(path, text));
            file.body().map_err(Clone::clone)?;
            match at {
                Some(at) => files[at] = file,
                None => files.push(file),
            }
        }
        self.edited = Some(Module::new(self.original.folder.clone(), files));
        Ok(())
    }

    pub fn changes(&self) -> Vec<Change> {
        let change = |path: &PathBuf| {
            let (before, after) =
                (source_at(self.original, path).map(|it| &it.text), &source_at(self.module(), path)?.text);
            (before != Some(after)).then(|| Change {
                path: path.clone(),
                before: before.cloned(),
                after: after.clone(),
            })
        };
        let mut changes: Vec<_> = self.origins.keys().filter_map(change).collect();
        // Import blocks land first: without their resources a plan stops, whereas the reverse would create twice.
        changes.sort_by_key(|change| change.before.is_some());
        changes
    }

    /// For a span of the module as it is now.
    pub fn anchor(&self, span: &Span) -> Anchor {
        let (source, path) = (&span.source, span.source.path.clone());
        if let Some(file) = self.module().file_of(span).filter(|file| file.role == Role::Json) {
            return self.json_anchor(&file.source, span);
        }
        let line = source.line_of(span.start);
        let text = span.text().lines().next().unwrap_or_default().to_owned();
        let earlier = if text.is_empty() {
            0
        } else {
            source.text[source.line_start(span.start)..span.start].matches(&text).count()
        };
        Anchor {
            original_line: self.origins.get(&path).and_then(|it| it.get(line)).copied().unwrap_or(line),
            path,
            text,
            earlier,
        }
    }

    /// Spans of JSON lie in its translation, so the place is found by the keys that lead to it.
    fn json_anchor(&self, json: &Source, span: &Span) -> Anchor {
        let keys = self
            .module()
            .items_at(span)
            .flat_map(|item| std::iter::once(item.keyword()).chain((0..item.labels().len()).map(|at| item.label(at))));
        let (mut offset, mut text) = (0, String::new());
        for key in keys.map(|key| format!("\"{key}\"")) {
            if let Some(at) = json.text[offset..].find(&key) {
                (offset, text) = (offset + at, key);
            }
        }
        Anchor { path: json.path.clone(), original_line: json.line_of(offset), text, earlier: 0 }
    }

    /// Where the anchor is in the files as they were read.
    pub fn before(&self, anchor: &Anchor) -> Location {
        locate(source_at(self.original, &anchor.path), anchor, [anchor.original_line].into_iter())
    }

    /// Where the anchor is in the edited files, if its file is one.
    pub fn after(&self, anchor: &Anchor) -> Option<Location> {
        let origins = self.origins.get(&anchor.path)?;
        let first = origins.partition_point(|&line| line < anchor.original_line);
        let count = origins[first..].iter().take_while(|&&line| line == anchor.original_line).count();
        Some(locate(source_at(self.module(), &anchor.path), anchor, first..first + count.max(1)))
    }
}

/// The anchor's text on one of the lines, or else the first of them as a whole.
fn locate(source: Option<&Arc<Source>>, anchor: &Anchor, lines: impl Iterator<Item = usize>) -> Location {
    let Some(source) = source else { return Location::file(&anchor.path) };
    let lines: Vec<Span> = lines
        .filter_map(|line| source.line_starts().get(line))
        .map(|&start| source.span(start..source.line_end(start)))
        .collect();
    let exact = lines.iter().find_map(|line| {
        let (at, text) = line.text().match_indices(&anchor.text).take(anchor.earlier + 1).last()?;
        Some(line.at(line.start + at..line.start + at + text.len()))
    });
    let whole = || lines.first().map(|line| line.at(line.end - line.text().trim_start().len()..line.end));
    exact.or_else(whole).map_or_else(|| Location::file(&anchor.path), |span| Location::of(&span))
}
