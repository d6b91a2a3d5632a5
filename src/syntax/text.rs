//! Text in and out of HCL strings and names.

use rustc_hash::FxHashMap;

use super::lexer::{Lexer, Token};

/// The value of a quoted string's inside.
pub fn unescape(source: &str) -> Option<String> {
    if !source.contains(['\\', '{']) {
        return Some(source.to_owned());
    }
    let source = source.replace("$${", "${").replace("%%{", "%{");
    let (mut value, mut chars) = (String::new(), source.chars());
    while let Some(next) = chars.next() {
        value.push(match (next == '\\').then(|| chars.next()).flatten() {
            None => next,
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some(width @ ('u' | 'U')) => {
                let digits: String = chars.by_ref().take(if width == 'u' { 4 } else { 8 }).collect();
                char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
            }
            Some(itself) => itself,
        });
    }
    Some(value)
}

/// The inside of a quoted string with this value.
pub fn escape(value: &str) -> String {
    let mut source = String::new();
    for next in value.chars() {
        match next {
            '"' | '\\' | '\n' | '\r' | '\t' => source.extend(next.escape_default()),
            _ if next.is_control() => source.push_str(&format!("\\u{:04x}", u32::from(next))),
            _ => source.push(next),
        }
    }
    source.replace("${", "$${").replace("%{", "%%{")
}

pub fn quote(value: &str) -> String {
    format!("\"{}\"", escape(value))
}

pub fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
        && text.chars().all(|next| next.is_alphanumeric() || matches!(next, '_' | '-'))
}

/// An object's key, quoted only if it must be.
pub fn object_key(name: &str) -> String {
    if is_identifier(name) && name != "for" { name.to_owned() } else { quote(name) }
}

/// The nearest name that a block can have.
pub fn identifier(text: &str) -> String {
    let words: Vec<_> =
        text.split(|next: char| !next.is_alphanumeric() && next != '-').filter(|word| !word.is_empty()).collect();
    let name = words.join("_");
    if is_identifier(&name) { name } else { format!("_{name}") }
}

pub(super) fn breaks_outside_brackets(code: &str) -> bool {
    let mut depth = 0;
    code.contains('\n')
        && Lexer::new(code).any(|(token, _)| {
            depth += i32::from(matches!(token, Token::Open(_))) - i32::from(matches!(token, Token::Close(_)));
            token == Token::Newline && depth == 0
        })
}

/// The comments of some code, to be ticked off one by one.
pub struct Comments<'a>(FxHashMap<&'a str, usize>);

impl<'a> Comments<'a> {
    pub fn of(code: &'a str) -> Self {
        let mut counts = FxHashMap::default();
        comments_in(code).for_each(|comment| *counts.entry(comment).or_default() += 1);
        Self(counts)
    }

    /// Whether one like it was left.
    pub fn take(&mut self, comment: &str) -> bool {
        self.0.get_mut(comment).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
    }
}

/// The comments in a piece of code.
pub fn comments_in(code: &str) -> impl Iterator<Item = &str> {
    Lexer::new(code).filter(|(token, _)| *token == Token::Comment).map(|(_, range)| &code[range])
}

/// `; did you mean …?` for the most similar of the known words, or nothing if none is close.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored = known.into_iter().map(|known| {
        (strsim::normalized_damerau_levenshtein(word, known).max(0.6 * f64::from(known.contains(word))), known)
    });
    let best = scored.filter(|(score, _)| *score >= 0.5).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map_or(String::new(), |(_, known)| format!("; did you mean `{known}`?"))
}
