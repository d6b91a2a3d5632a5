//! Unified diffs that `git apply` takes.

use std::fmt::Write;
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use similar::{Algorithm, DiffOp, DiffTag};

const CONTEXT: usize = 3;

/// Only `\n` ends a line, as for git.
fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

fn operations(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    similar::capture_diff_slices(Algorithm::Patience, old, new)
}

/// The runs of old lines that change, counted from 0, each with its new text.
pub fn replacements(before: &str, after: &str) -> Vec<(Range<usize>, String)> {
    let (old, new) = (lines(before), lines(after));
    let changed = operations(&old, &new).into_iter().filter(|it| it.tag() != DiffTag::Equal);
    changed.map(|it| (it.old_range(), new[it.new_range()].concat())).collect()
}

fn file_name(side: &str, path: &str) -> String {
    let name = format!("{side}/{}", path.trim_start_matches('/'));
    if name.contains(['"', '\\', '\t', '\n', '\r']) {
        format!(
            "\"{}\"",
            name.chars()
                .map(|next| if next.is_ascii() && next != '\'' {
                    next.escape_default().to_string()
                } else {
                    next.to_string()
                })
                .collect::<String>()
        )
    } else if name.contains(' ') {
        name + "\t"
    } else {
        name
    }
}

pub fn unified(path: &str, before: Option<&str>, after: &str, is_coloured: bool) -> String {
    let style = |style: Style| if is_coloured { style } else { Style::new() };
    let (bold, cyan) = (style(Style::new().bold()), style(AnsiColor::Cyan.on_default()));
    let old_name = if before.is_some() { file_name("a", path) } else { "/dev/null".to_owned() };
    let mut diff = format!("{bold}--- {old_name}{bold:#}\n{bold}+++ {}{bold:#}\n", file_name("b", path));
    let (old, new) = (lines(before.unwrap_or_default()), lines(after));
    let (mut old_at, mut new_at) = (0, 0);
    for hunk in similar::group_diff_ops(operations(&old, &new), CONTEXT) {
        if let Some(first) = hunk.first().filter(|first| first.tag() == DiffTag::Equal) {
            (old_at, new_at) = (first.old_range().start, first.new_range().start);
        }
        let (old_count, new_count) =
            hunk.iter().fold((0, 0), |(old, new), it| (old + it.old_range().len(), new + it.new_range().len()));
        let range = |at: usize, count: usize| format!("{},{count}", at + usize::from(count > 0));
        let _ = writeln!(diff, "{cyan}@@ -{} +{} @@{cyan:#}", range(old_at, old_count), range(new_at, new_count));
        for change in hunk.iter().flat_map(|it| it.iter_changes(&old, &new)) {
            let colour = match change.tag() {
                similar::ChangeTag::Delete => style(AnsiColor::Red.on_default()),
                similar::ChangeTag::Insert => style(AnsiColor::Green.on_default()),
                similar::ChangeTag::Equal => Style::new(),
            };
            let (line, end) = change
                .value()
                .strip_suffix('\n')
                .map_or((change.value(), "\n\\ No newline at end of file"), |line| (line, ""));
            let _ = writeln!(diff, "{colour}{}{line}{colour:#}{end}", change.tag());
        }
    }
    diff
}
