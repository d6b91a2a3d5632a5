//! A text and ranges in it.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use super::lexer::first_offset;

pub struct Source {
    /// Empty for code that tffix made up.
    pub path: PathBuf,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
    has_directives: OnceLock<bool>,
    pub(super) comments: OnceLock<Vec<Range<usize>>>,
}

impl Source {
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text: text.into(),
            line_starts: OnceLock::new(),
            has_directives: OnceLock::new(),
            comments: OnceLock::new(),
        })
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        Span { source: Arc::clone(self), start: range.start, end: range.end }
    }

    pub fn file_name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// Whether a comment may be addressed to tffix.
    pub fn has_directives(&self) -> bool {
        *self.has_directives.get_or_init(|| self.text.contains("tffix:"))
    }

    /// Where the text starts, past a byte order mark.
    pub fn first_offset(&self) -> usize {
        first_offset(&self.text)
    }

    pub fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let later = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            std::iter::once(self.first_offset()).chain(later).collect()
        })
    }

    /// Counted from 0.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset).saturating_sub(1)
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(self.first_offset().min(offset), |at| at + 1)
    }

    /// Where the next line starts, or the text ends.
    pub fn line_end(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |at| offset + at + 1)
    }

    pub fn newline(&self) -> &'static str {
        if self.text[..self.line_end(0)].ends_with("\r\n") { "\r\n" } else { "\n" }
    }
}

#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn text(&self) -> &str {
        &self.source.text[self.range()]
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    /// Another range of the same source.
    pub fn at(&self, range: Range<usize>) -> Span {
        self.source.span(range)
    }

    pub fn contains(&self, other: &Span) -> bool {
        Arc::ptr_eq(&self.source, &other.source) && self.start <= other.start && other.end <= self.end
    }

    /// Whether only spaces precede it on its line.
    pub fn starts_line(&self) -> bool {
        self.source.text[self.source.line_start(self.start)..self.start].trim().is_empty()
    }

    /// Its text with parts replaced. The parts are in order and apart.
    pub fn spliced(&self, parts: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>) -> String {
        let (mut result, mut done) = (String::new(), self.start);
        for (range, text) in parts {
            result.push_str(&self.source.text[done..range.start]);
            result.push_str(text.as_ref());
            done = range.end;
        }
        result + &self.source.text[done..self.end]
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.contains(other) && other.contains(self)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text().fmt(formatter)
    }
}
