//! Which comments belong to which code.

use std::ops::Range;

use super::lexer::{Lexer, Token};
use super::{Source, Span};

impl Source {
    pub fn comments(&self) -> &[Range<usize>] {
        self.comments.get_or_init(|| {
            Lexer::new(&self.text).filter(|(token, _)| *token == Token::Comment).map(|(_, range)| range).collect()
        })
    }

    /// Gives the comments of a text that is not HCL.
    pub fn set_comments(&self, comments: Vec<Range<usize>>) {
        self.comments.get_or_init(|| comments);
    }

    /// The comments before any code.
    pub fn header(&self) -> &str {
        let code = Lexer::new(&self.text).find(|(token, _)| !matches!(token, Token::Comment | Token::Newline));
        &self.text[..code.map_or(self.text.len(), |(_, range)| range.start)]
    }
}

impl Span {
    pub fn comments_within(&self) -> impl Iterator<Item = Span> {
        let comments = self.source.comments();
        let later = &comments[comments.partition_point(|comment| comment.start < self.start)..];
        later.iter().take_while(|comment| comment.end <= self.end).map(|comment| self.at(comment.clone()))
    }

    /// The comments on lines of their own directly above, with no blank line between.
    pub fn leading_comments(&self) -> Vec<Span> {
        let comments = self.source.comments();
        let (mut leading, mut start) = (Vec::new(), self.start);
        for comment in comments[..comments.partition_point(|comment| comment.start < self.start)].iter().rev() {
            let (gap, comment) = (&self.source.text[comment.end..start], self.at(comment.clone()));
            if !gap.trim_start().is_empty() || gap.matches('\n').count() > 1 || !comment.starts_line() {
                break;
            }
            start = comment.start;
            leading.push(comment);
        }
        leading.reverse();
        leading
    }

    /// The comments that follow on its last line, with at most a comma between.
    pub fn trailing_comments(&self) -> Vec<Span> {
        let mut end = self.end;
        let rest = self.at(self.end..self.source.text.len());
        let follows = |comment: &Span| {
            let gap = &self.source.text[std::mem::replace(&mut end, comment.end)..comment.start];
            gap.trim_start_matches([' ', '\t', ',']).is_empty()
        };
        rest.comments_within().take_while(follows).collect()
    }

    /// From its first leading comment to its last trailing one.
    pub fn with_comments(&self) -> Span {
        let start = self.leading_comments().first().map_or(self.start, |comment| comment.start);
        self.at(start..self.trailing_comments().last().map_or(self.end, |comment| comment.end))
    }
}
