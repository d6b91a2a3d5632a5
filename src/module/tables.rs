//! Tables from the recipes: sorted lines, searched in place, so their size costs nothing at start-up.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::implied_provider;

#[derive(Clone, Default)]
pub struct Tables(Vec<(Cow<'static, str>, Cow<'static, str>)>);

#[derive(Clone, Copy, Default)]
pub struct Row<'a>(&'a str);

impl<'a> Row<'a> {
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.0.split_ascii_whitespace()
    }

    /// The words as paths and tags.
    pub fn tagged(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.words().map(|word| word.split_once('=').unwrap_or((word, "")))
    }

    /// The tags of the paths that end in the name.
    pub fn tags_of(self, name: &str) -> impl Iterator<Item = &'a str> {
        let words = if self.0.contains(name) { self } else { Self::default() };
        words
            .tagged()
            .filter(move |(path, _)| path.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.')))
            .map(|(_, tag)| tag)
    }

    pub fn tag(self, path: &str) -> Option<&'a str> {
        self.words().find_map(|word| word.strip_prefix(path)?.strip_prefix('='))
    }
}

impl Tables {
    /// A later table hides an earlier one of the same name.
    pub fn add(&mut self, name: impl Into<Cow<'static, str>>, text: impl Into<Cow<'static, str>>) {
        self.0.push((name.into(), text.into()));
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|(known, _)| known == name)
    }

    pub fn row(&self, table: &str, key: &str) -> Option<Row<'_>> {
        let mut text: &str = &self.0.iter().rev().find(|(name, _)| name == table)?.1;
        while !text.is_empty() {
            let (before, after) = text.as_bytes().split_at(text.len() / 2);
            let start = memchr::memrchr(b'\n', before).map_or(0, |at| at + 1);
            let end = memchr::memchr(b'\n', after).map_or(text.len(), |at| before.len() + at + 1);
            let line = text[start..end].trim_ascii_end();
            let (found, words) = line.split_once(' ').unwrap_or((line, ""));
            match found.cmp(key) {
                Ordering::Equal => return Some(Row(words)),
                Ordering::Less => text = &text[end..],
                Ordering::Greater => text = &text[..start],
            }
        }
        None
    }

    /// The row of a type in its provider's schema.
    pub fn schema(&self, key: &str) -> Option<Row<'_>> {
        let provider = implied_provider(key.rsplit('.').next()?);
        self.row(&format!("{provider}/schema"), key)
    }

    /// The number of the first line that is out of order.
    pub fn first_unsorted(text: &str) -> Option<usize> {
        let keys: Vec<_> = text
            .lines()
            .map(|line| if line.starts_with('#') { "" } else { line.split(' ').next().unwrap_or(line) })
            .collect();
        keys.windows(2).position(|pair| pair[0] > pair[1]).map(|position| position + 2)
    }
}
