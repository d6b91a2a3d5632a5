//! Removes and adds entries, with their commas, comments and line ends. It knows no language.

use std::ops::Range;

use super::shape::{Object, Style};
use crate::edit::Edit;
use crate::syntax::Source;

const BLANKS: [char; 2] = [' ', '\t'];

/// Where the text of the line ends, before any `\r\n`.
pub(super) fn line_end(source: &Source, at: usize) -> usize {
    at + source.text[at..source.line_end(at)].trim_end_matches(['\r', '\n']).len()
}

fn indentation(source: &Source, at: usize) -> &str {
    let line = &source.text[source.line_start(at)..];
    &line[..line.len() - line.trim_start_matches(BLANKS).len()]
}

/// A line end, and the indentation of the line at `at`.
pub(super) fn line_break(source: &Source, at: usize) -> String {
    format!("\n{}", indentation(source, at))
}

/// Removes the entries with these indexes, in order, and adds new ones.
pub(super) fn rearrange(object: &Object, removed: &[usize], added: &[String]) -> Vec<Edit> {
    let list = List::new(object);
    let mut runs: Vec<_> = removed.chunk_by(|a, b| a + 1 == *b).map(|run| run[0]..run[run.len() - 1] + 1).collect();
    let mut edits = Vec::new();
    if !added.is_empty() {
        // New entries take the place of removed ones, so that the two never contend for a comma.
        edits.extend(runs.pop().map_or_else(|| list.add(added), |run| vec![list.replace(run, added)]));
    } else if object.style == Style::Lines && removed.len() == object.entries.len() {
        edits.push(object.node.insert(object.opening, " {}"));
    }
    edits.extend(runs.into_iter().flat_map(|run| list.remove(run)));
    edits
}

struct List<'a, 't> {
    object: &'a Object<'t>,
    source: &'t Source,
    text: &'t str,
    comments: Vec<Range<usize>>,
}

impl<'a, 't> List<'a, 't> {
    fn new(object: &'a Object<'t>) -> Self {
        let (source, extent) = (object.node.source(), object.node.extent());
        let comments = source.span(extent).comments_within().map(|comment| comment.range()).collect();
        Self { object, source, text: &source.text, comments }
    }

    fn edit(&self, range: Range<usize>, text: impl Into<String>) -> Edit {
        self.object.node.edit(range, text)
    }

    fn has_commas(&self) -> bool {
        matches!(self.object.style, Style::Braces | Style::Arguments)
    }

    fn range(&self, run: &Range<usize>) -> Range<usize> {
        self.object.entries[run.start].range.start..self.object.entries[run.end - 1].range.end
    }

    fn comma_after(&self, index: usize) -> Option<usize> {
        let end = self.object.entries[index].range.end;
        let next = self.object.node.tokens().find(|token| token.start() >= end && !token.is_comment())?;
        (next.kind() == ",").then(|| next.start())
    }

    fn comments_in(&self, range: Range<usize>) -> impl Iterator<Item = &'t str> {
        let inside = self.comments.iter().filter(move |comment| range.contains(&comment.start));
        inside.map(|comment| &self.text[comment.clone()])
    }

    fn starts_line(&self, at: usize) -> bool {
        self.object.node.source().span(at..at).starts_line()
    }

    fn skip_blanks(&self, at: usize) -> usize {
        self.text.len() - self.text[at..].trim_start_matches(BLANKS).len()
    }

    fn skip_blanks_back(&self, at: usize) -> usize {
        self.text[..at].trim_end_matches(BLANKS).len()
    }

    /// The end of the line, if only comments follow on it.
    fn end_of_line_after(&self, mut at: usize) -> Option<usize> {
        while let Some(comment) = self.comments.iter().find(|comment| comment.start == self.skip_blanks(at)) {
            at = comment.end;
        }
        // YAML's comments may lie outside the mapping's node.
        let rest = self.text[at..line_end(self.source, at)].trim();
        (rest.is_empty() || self.object.style == Style::Lines).then(|| line_end(self.source, at))
    }

    /// The comments in a range, each ready to have code after it.
    fn rescued(&self, range: Range<usize>, own_lines: bool) -> String {
        let line_break = line_break(self.source, if own_lines { range.start } else { range.end });
        let after = |comment: &str| if !own_lines && comment.starts_with("/*") { " " } else { line_break.as_str() };
        self.comments_in(range.clone()).flat_map(|comment| [comment, after(comment)]).collect()
    }

    fn separator(&self, beside: usize) -> String {
        let comma = if self.has_commas() { "," } else { "" };
        match self.object.style {
            _ if self.starts_line(beside) => format!("{comma}{}", line_break(self.source, beside)),
            Style::Chain => String::new(),
            _ => format!("{comma} "),
        }
    }

    fn replace(&self, run: Range<usize>, added: &[String]) -> Edit {
        let range = self.range(&run);
        let comments = self.rescued(range.clone(), self.starts_line(range.start));
        self.edit(range.clone(), comments + &added.join(&self.separator(range.start)))
    }

    /// Adds after the last property, on lines of their own if that one has its own.
    fn add(&self, added: &[String]) -> Vec<Edit> {
        let entries = &self.object.entries;
        let Some(last) = entries.iter().rposition(|entry| entry.property().is_some()).or(entries.len().checked_sub(1))
        else {
            return vec![self.fill(added)];
        };
        let Range { start, end } = entries[last].range;
        let separator = self.separator(start);
        let comma = self.comma_after(last);
        let line_end = self.end_of_line_after(comma.map_or(end, |comma| comma + 1));
        let Some(line_end) = line_end.filter(|_| self.starts_line(start)) else {
            return vec![self.object.node.insert(end, format!("{separator}{}", added.join(&separator)))];
        };
        // The comment at the end of the line stays with its entry.
        let (old_comma, new_comma) = match comma {
            Some(_) => ("", ","),
            None => (if self.has_commas() { "," } else { "" }, ""),
        };
        let lines = format!("{}{}{new_comma}", line_break(self.source, start), added.join(&separator));
        vec![self.edit(end..line_end, format!("{old_comma}{}{lines}", &self.text[end..line_end]))]
    }

    fn fill(&self, added: &[String]) -> Edit {
        let opening = self.object.opening;
        if !self.has_commas() {
            return self.object.node.insert(opening, added.concat());
        }
        let Some(line_end) = self.end_of_line_after(opening) else {
            let padding = if self.text[opening..].starts_with(' ') { " " } else { "" };
            return self.object.node.insert(opening, format!("{padding}{}", added.join(", ")));
        };
        let line_break = line_break(self.source, opening);
        // One level is what the first indented line has, unless that is the star of a comment.
        let mut indentations = self.source.line_starts().iter().map(|&start| indentation(self.source, start));
        let step = indentations.find(|blanks| !matches!(*blanks, "" | " ")).unwrap_or("    ");
        self.object
            .node
            .insert(line_end, added.iter().flat_map(|entry| [&line_break, step, entry, ","]).collect::<String>())
    }

    fn remove(&self, run: Range<usize>) -> Vec<Edit> {
        let mut cut = self.range(&run);
        let before = run.start.checked_sub(1).and_then(|previous| self.comma_after(previous));
        let after = self.comma_after(run.end - 1);
        let ends_line = self.end_of_line_after(cut.end).is_some();
        let is_last = run.end == self.object.entries.len();
        let mut edits = Vec::new();
        match (before, after) {
            // Where commas lead their lines, an entry goes with the one before it.
            (Some(comma), _) if self.starts_line(comma) && (after.is_none() || ends_line) => cut.start = comma,
            (_, Some(comma)) => cut.end = comma + 1,
            // The list had no comma at its end, and gets none.
            (Some(comma), None)
                if !(ends_line && self.starts_line(cut.start)) && self.comments_in(comma..cut.end).next().is_none() =>
            {
                cut.start = comma
            }
            (Some(comma), None) if ends_line => edits.push(self.edit(comma..comma + 1, "")),
            // Go needs the comma where a comment sends the bracket to the next line.
            (_, None) => {}
        }
        edits.push(match (self.starts_line(cut.start), self.end_of_line_after(cut.end)) {
            (true, Some(line_end)) => self.remove_lines(cut, line_end),
            (true, None) if is_last && self.has_commas() => self.remove_before_bracket(cut),
            (starts_line, line_end) => self.remove_in_line(cut, !starts_line && (is_last || line_end.is_some())),
        });
        edits
    }

    fn remove_lines(&self, cut: Range<usize>, line_end: usize) -> Edit {
        let comments = self.rescued(cut.clone(), true);
        if self.skip_blanks(cut.end) < line_end {
            return self.edit(cut.start..self.skip_blanks(cut.end), comments);
        }
        if !comments.is_empty() {
            return self.edit(cut.start..line_end, comments.trim_end());
        }
        let source = self.source;
        let (mut start, mut end) = (source.line_start(cut.start), source.line_end(line_end));
        // Blank lines that set the entry apart do not pile up, nor stay against a bracket.
        let above = &self.text[source.line_start(start.saturating_sub(1))..start];
        let below = &self.text[end..source.line_end(end)];
        let opens = self.has_commas() && self.text[self.object.opening..start].trim().is_empty();
        let closes = self.has_commas() && self.skip_blanks(end) + 1 == self.object.node.end();
        if below.trim().is_empty() && (above.trim().is_empty() || opens) {
            end += below.len();
        } else if above.trim().is_empty() && closes {
            start -= above.len();
        }
        self.edit(start..end, "")
    }

    /// The last entry starts a line that the closing bracket ends.
    fn remove_before_bracket(&self, cut: Range<usize>) -> Edit {
        let code_end = self.text[..cut.start].trim_end().len();
        let after_comment = self.comments.iter().any(|comment| comment.end == code_end);
        let comments = self.rescued(cut.clone(), true);
        if !after_comment && comments.is_empty() {
            return self.edit(code_end..self.skip_blanks(cut.end), "");
        }
        let lines = format!("{}{comments}", indentation(self.source, cut.start));
        let text = format!("{}{}", lines.trim_end_matches(BLANKS), indentation(self.source, self.object.opening));
        self.edit(self.source.line_start(cut.start)..self.skip_blanks(cut.end), text)
    }

    /// Takes the space on one side along: before the entry where nothing follows it.
    fn remove_in_line(&self, mut cut: Range<usize>, is_at_end: bool) -> Edit {
        let comments = self.rescued(cut.clone(), false);
        if is_at_end {
            cut.start = self.skip_blanks_back(cut.start);
        }
        let is_emptied = cut.start == self.object.opening && self.skip_blanks(cut.end) + 1 == self.object.node.end();
        if !is_at_end || is_emptied {
            cut.end = self.skip_blanks(cut.end);
        }
        let keeps_break =
            comments.trim_end_matches(BLANKS).ends_with('\n') && self.end_of_line_after(cut.end).is_none();
        match comments.as_str() {
            "" => self.edit(cut, ""),
            _ if !is_at_end => self.edit(cut, comments),
            _ if keeps_break => self.edit(cut, format!(" {comments}")),
            _ => self.edit(cut, format!(" {}", comments.trim_end())),
        }
    }
}
