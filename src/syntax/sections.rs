//! Splits a file into its top-level blocks with the lexer alone, so that each can be parsed when it is needed.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::lexer::{Lexer, Token};
use super::parse::parse_part;
use super::{Item, Source};

pub struct Section {
    pub range: Range<usize>,
    /// The keyword and the first two labels.
    words: [Range<usize>; 3],
    block: OnceLock<Option<Item>>,
}

impl Section {
    /// `None` if the file is not a plain series of blocks.
    pub fn split(text: &str) -> Option<Vec<Self>> {
        let (mut sections, mut words, mut depth) = (Vec::new(), Vec::new(), 0);
        for (token, range) in Lexer::new(text) {
            match (token, depth) {
                (Token::Invalid(_), _) | (Token::Close(_) | Token::Mark(_), 0) => return None,
                (Token::Word | Token::Text, 0) => words.push(range),
                (Token::Open(_), _) => depth += 1,
                (Token::Close(_), 1) => {
                    let heading = std::array::from_fn(|at| words.get(at).cloned().unwrap_or_default());
                    sections.push(Self {
                        range: words.first()?.start..range.end,
                        words: heading,
                        block: OnceLock::new(),
                    });
                    words.clear();
                    depth = 0;
                }
                (Token::Close(_), _) => depth -= 1,
                _ => {}
            }
        }
        (depth == 0).then_some(sections)
    }

    /// Whether its keyword and labels start with these.
    pub fn is(&self, source: &Source, heading: &[&str]) -> bool {
        self.words.iter().zip(heading).all(|(word, wanted)| source.text[word.clone()] == **wanted)
    }

    /// `None` if it does not parse.
    pub fn block(&self, source: &Arc<Source>) -> Option<&Item> {
        self.block.get_or_init(|| parse_part(source, self.range.clone()).ok()?.items().first().cloned()).as_ref()
    }
}
