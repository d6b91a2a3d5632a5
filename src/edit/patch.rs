//! The edits to one text. It knows only bytes, and refuses overlaps.

use std::collections::BTreeMap;
use std::ops::Range;

#[derive(Default)]
pub struct Patch {
    /// By start and end. Insertions at one place follow each other.
    edits: BTreeMap<(usize, usize), String>,
}

impl Patch {
    pub fn overlaps(&self, range: &Range<usize>) -> bool {
        let earlier = self.edits.range(..(range.end, 0)).next_back();
        earlier.is_some_and(|(&(_, end), _)| end > range.start)
    }

    pub fn add(&mut self, range: Range<usize>, text: &str) {
        self.edits.entry((range.start, range.end)).or_default().push_str(text);
    }

    /// New lines end with `newline`, and a text without a final one stays so.
    pub fn apply(&self, old: &str, newline: &str) -> Spliced {
        let mut spliced = Spliced { text: String::with_capacity(old.len()), kept: Vec::new() };
        let mut done = 0;
        for (&(start, end), text) in &self.edits {
            spliced.keep(old, done..start.max(done));
            spliced.text += &text.replace("\r\n", "\n").replace('\n', newline);
            done = end.max(done);
        }
        spliced.keep(old, done..old.len());
        if !old.is_empty() && !old.ends_with('\n') {
            spliced.text.truncate(spliced.text.trim_end_matches(['\r', '\n']).len());
        }
        spliced
    }
}

pub struct Spliced {
    pub text: String,
    /// The stretches that stayed: where each starts in the new text, and where it was.
    kept: Vec<(usize, Range<usize>)>,
}

impl Spliced {
    fn keep(&mut self, old: &str, range: Range<usize>) {
        self.kept.push((self.text.len(), range.clone()));
        self.text += &old[range];
    }

    /// The text, and for each of its lines an offset on the old line that it comes from.
    pub fn with_line_origins(self) -> (String, Vec<usize>) {
        let starts = std::iter::once(0).chain(self.text.match_indices('\n').map(|(at, _)| at + 1));
        let origins = starts.map(|start| self.origin(start).unwrap_or_else(|place| place)).collect();
        (self.text, origins)
    }

    /// Where a byte was before, or for a new byte the place of its edit.
    pub fn origin(&self, offset: usize) -> Result<usize, usize> {
        let (start, old) = &self.kept[self.kept.partition_point(|(start, _)| *start <= offset) - 1];
        Some(old.start + offset - start).filter(|origin| *origin < old.end).ok_or(old.end)
    }
}
