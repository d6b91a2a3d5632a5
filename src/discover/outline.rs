//! A file's blocks, arguments and references, found in its text without parsing it.
//!
//! It may see blocks and references that are only comments or strings. It misses none.

use std::cell::{OnceCell, RefCell};

use memchr::memmem::Finder;

use crate::syntax::lexer::{Lexer, Token, is_word_byte};

/// How many headings in comments and strings a block may hold before it counts as garbled.
const MAX_FALSE_BLOCKS: usize = 16;

pub struct Outline<'t> {
    pub whole: Region<'t>,
    pub blocks: Vec<Region<'t>>,
    /// Each reference's type, and the attribute if it is read right there.
    pub references: Vec<(&'t str, Option<&'t str>)>,
    /// Words that were looked for, since each block asks again.
    searched: RefCell<Vec<(String, bool)>>,
}

pub struct Region<'t> {
    /// The type of a resource or data source.
    pub kind: Option<&'t str>,
    pub is_data: bool,
    pub offset: usize,
    /// From after a block's type to the end of the file.
    rest: &'t str,
    scanned: OnceCell<(&'t str, Option<Vec<Written<'t>>>)>,
}

/// An argument, an object's entry or a nested block.
pub struct Written<'t> {
    pub name: &'t str,
    /// The text from the value on; `None` for a block.
    pub value: Option<&'t str>,
    /// 1 for what is directly in a block.
    pub depth: usize,
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !is_word_byte(byte)).unwrap_or(text.len()))
}

/// What precedes the last word, and that word.
fn last_word(text: &str) -> (&str, &str) {
    let text = text.trim_ascii_end();

    text.split_at(text.bytes().rposition(|byte| !is_word_byte(byte)).map_or(0, |at| at + 1))
}

/// The attribute that a plain reference reads, given the text after its type: `.NAME[KEY].attribute`.
fn attribute_after(rest: &str) -> Option<&str> {
    let rest = split_word(rest.strip_prefix('.')?).1;
    let rest = match rest.strip_prefix('[').and_then(|inside| inside.split_once(']')) {
        Some((key, rest)) if !key.contains('[') => rest,
        _ => rest.strip_prefix(".*").or(rest.strip_prefix(".0")).unwrap_or(rest),
    };
    Some(split_word(rest.strip_prefix('.')?).0).filter(|word| word.starts_with(|first: char| !first.is_ascii_digit()))
}

impl<'t> Outline<'t> {
    /// `type_starts` find the first word of each type that matters.
    pub fn new(text: &'t str, type_starts: &[Finder]) -> Self {
        let mut outline = Self {
            whole: Region::new(None, false, 0, text),
            blocks: Vec::new(),
            references: Vec::new(),
            searched: RefCell::default(),
        };
        for at in type_starts.iter().flat_map(|start| start.find_iter(text.as_bytes())) {
            let (before, (kind, rest)) = (text[..at].trim_start_matches('\u{feff}'), split_word(&text[at..]));
            if before.bytes().next_back().is_some_and(is_word_byte) {
                continue;
            }
            let after_label = rest.strip_prefix('"').unwrap_or(rest);
            match last_word(before.strip_suffix('"').unwrap_or(before)) {
                (earlier, _) if earlier.trim_end_matches([' ', '\t']).ends_with('#') => {}
                (_, keyword @ ("resource" | "data")) => {
                    outline.blocks.push(Region::new(Some(kind), keyword == "data", at, after_label));
                }
                (earlier, "") if earlier.ends_with("*/") && !rest.starts_with('.') => {
                    outline
                        .blocks
                        .extend([false, true].map(|is_data| Region::new(Some(kind), is_data, at, after_label)));
                }
                _ if rest.trim_ascii_start().starts_with(['.', '[', '/']) => {
                    outline.references.push((kind, attribute_after(rest)))
                }
                _ => {}
            }
        }
        outline.references.sort_unstable();
        outline.references.dedup();
        // What only looks like a block may never close. Cutting each short keeps the work linear.
        outline.blocks.sort_by_key(|block| block.offset);
        for at in MAX_FALSE_BLOCKS..outline.blocks.len() {
            let excess = text.len() - outline.blocks[at].offset;
            let block = &mut outline.blocks[at - MAX_FALSE_BLOCKS];
            block.rest = &block.rest[..block.rest.len().saturating_sub(excess)];
        }
        outline
    }

    pub fn has(&self, word: &str) -> bool {
        let mut searched = self.searched.borrow_mut();
        let known = searched.iter().find(|(it, _)| it == word).map(|(_, found)| *found);
        known.unwrap_or_else(|| searched.push_mut((word.to_owned(), self.whole.text().contains(word))).1)
    }
}

impl<'t> Region<'t> {
    fn new(kind: Option<&'t str>, is_data: bool, offset: usize, rest: &'t str) -> Self {
        Self { kind, is_data, offset, rest, scanned: OnceCell::new() }
    }

    pub fn text(&self) -> &'t str {
        if self.kind.is_some() { self.scanned().0 } else { self.rest }
    }

    /// At any depth.
    pub fn items(&self) -> &[Written<'t>] {
        self.scanned().1.as_deref().unwrap_or_default()
    }

    /// Whether the block is so broken that what it holds cannot be told.
    pub fn is_garbled(&self) -> bool {
        self.scanned().1.is_none()
    }

    fn scanned(&self) -> &(&'t str, Option<Vec<Written<'t>>>) {
        self.scanned.get_or_init(|| {
            let (text, mut items, mut depth) = (self.rest, Vec::with_capacity(16), 0_usize);
            // The last two words on the line: a block may have a label, as in `dynamic "name" {`.
            let mut words = ["", ""];
            for (token, range) in Lexer::new(text) {
                match token {
                    Token::Word | Token::Text => words = [words[1], &text[range]],
                    Token::Quote | Token::Comment => {}
                    Token::Mark(b'=' | b':') => {
                        items.push(Written {
                            name: std::mem::take(&mut words)[1],
                            value: Some(text[range.end..].trim_ascii_start()),
                            depth,
                        });
                    }
                    Token::Open(opener) => {
                        let names = std::mem::take(&mut words)
                            .into_iter()
                            .filter(|name| opener == b'{' && depth > 0 && !name.is_empty());
                        items.extend(names.map(|name| Written { name, value: None, depth }));
                        depth += 1;
                    }
                    Token::Close(_) if depth <= 1 && self.kind.is_some() => return (&text[..range.end], Some(items)),
                    Token::Close(_) => depth = depth.saturating_sub(1),
                    Token::Invalid(_) => return (text, None),
                    _ => words = ["", ""],
                }
            }
            (text, self.kind.is_none().then_some(items))
        })
    }
}
