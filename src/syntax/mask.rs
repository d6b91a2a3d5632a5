//! Makes a copy of the same length that hcl-edit reads as Terraform reads the original.
//!
//! hcl-edit rejects repeated object keys and some line breaks, misreads some heredocs, and is slow on large
//! objects and unclosed templates. So the copy has no comments, no literal text and no line breaks inside
//! brackets; its heredocs are quoted strings and its objects are lists of keys and values. Spans stay valid,
//! and values are read from the original.

use super::Dialect;
use super::lexer::{Lexer, Token, first_offset};

const MAX_NESTING: usize = 60;
const MAX_TEMPLATE_NESTING: usize = 10;
/// Bounds the memory that the tree takes.
const MAX_TOKENS: usize = 3_000_000;
const MAX_KEYS: usize = 100_000;

enum Place {
    /// Between the items of a file or block.
    Body,
    /// In an argument's value, outside any bracket.
    Argument,
    BeforeKey,
    Key,
    Value,
    /// Where line breaks mean nothing.
    Free,
}

struct Frame {
    place: Place,
    opener: u8,
    start: usize,
    keys: usize,
}

pub(super) fn mask(text: &str, dialect: Dialect, is_expression: bool) -> Result<String, (usize, String)> {
    let mut copy = text.as_bytes().to_vec();
    copy[..first_offset(text)].fill(b' ');
    let place = if is_expression { Place::Free } else { Place::Body };
    let mut top = Frame { place, opener: 0, start: 0, keys: 0 };
    let mut outer: Vec<Frame> = Vec::new();
    for (count, (token, range)) in Lexer::new(text).enumerate() {
        let at = range.start;
        let fail = |cause: String| Err((at, cause));
        if count == MAX_TOKENS {
            return fail(format!("a file may have at most {MAX_TOKENS} tokens"));
        }
        if matches!(top.place, Place::BeforeKey) && !matches!(token, Token::Newline | Token::Comment | Token::Close(_))
        {
            let is_for = top.keys == 0 && &text.as_bytes()[range.clone()] == b"for";
            top.place = if is_for { Place::Free } else { Place::Key };
            top.keys += 1;
            if top.keys > MAX_KEYS {
                return Err((top.start, format!("an object may have at most {MAX_KEYS} keys")));
            }
        }
        match (token, &top.place) {
            (Token::Invalid(cause), _) => return fail(cause.into()),
            (Token::Comment, _) => copy[range].fill(b' '),
            (Token::Text, _) => copy[range].fill(b'x'),
            (Token::HeredocOpen | Token::HeredocClose, _) => {
                copy[range.clone()].fill(b'x');
                copy[if token == Token::HeredocOpen { at } else { range.end - 1 }] = b'"';
            }
            (Token::Mark(b'$'), _) if dialect == Dialect::Recipe => copy[at] = b'_',
            (Token::Mark(b'='), Place::Body) => {
                if outer.len() > 1 {
                    unquote_name(&mut copy[..at]);
                }
                top.place = Place::Argument;
            }
            (Token::Mark(b'=' | b':'), Place::Key) => {
                copy[at] = b',';
                top.place = Place::Value;
            }
            (Token::Newline | Token::Mark(b',') | Token::Close(_), Place::Key) => {
                return fail("expected `=` and a value after this key".into());
            }
            (Token::Newline, Place::Body | Place::Argument) => top.place = Place::Body,
            (Token::Newline | Token::Mark(b','), Place::Value) => {
                copy[range].fill(b' ');
                copy[at] = b',';
                top.place = Place::BeforeKey;
            }
            (Token::Newline, _) => copy[range].fill(b' '),
            (Token::Open(opener), place) => {
                let place = match (opener, place) {
                    (b'{', Place::Body) => Place::Body,
                    (b'{', _) => Place::BeforeKey,
                    _ => Place::Free,
                };
                outer.push(std::mem::replace(&mut top, Frame { place, opener, start: at, keys: 0 }));
                if outer.len() > MAX_NESTING {
                    return fail(format!("brackets may nest at most {MAX_NESTING} deep"));
                }
                let is_template = |frame: &&Frame| matches!(frame.opener, b'$' | b'%');
                if outer.len() > MAX_TEMPLATE_NESTING && outer.iter().filter(is_template).count() > MAX_TEMPLATE_NESTING
                {
                    return fail(format!("templates may nest at most {MAX_TEMPLATE_NESTING} deep"));
                }
            }
            (Token::Close(closer), place) => {
                let fits = matches!((top.opener, closer), (b'(', b')') | (b'[', b']') | (b'{' | b'$' | b'%', b'}'));
                if matches!(place, Place::BeforeKey | Place::Value) {
                    (copy[top.start], copy[at]) = (b'[', b']');
                }
                match outer.pop() {
                    Some(frame) if fits => top = frame,
                    _ => return fail(format!("this `{}` closes nothing that is open", closer as char)),
                }
            }
            _ => {}
        }
    }
    if !outer.is_empty() {
        let opener = if matches!(top.opener, b'(' | b'[') { top.opener as char } else { '{' };
        return Err((top.start, format!("this `{opener}` is never closed")));
    }
    Ok(String::from_utf8(copy).expect("whole tokens were replaced by ASCII"))
}

/// Terraform 0.11 wrote maps as nested blocks, whose keys could be quoted.
fn unquote_name(before: &mut [u8]) {
    if let [start @ .., last @ b'"'] = before.split_at_mut(before.trim_ascii_end().len()).0
        && let Some(first @ b'"') = start.iter_mut().rev().find(|byte| **byte != b'x')
    {
        (*first, *last) = (b'x', b'x');
    }
}
