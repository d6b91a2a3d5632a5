//! Constants, as all of the languages spell them.

use std::fmt::Write;

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    String(String),
    Number(f64),
    Bool(bool),
    Null,
}

impl Literal {
    /// A string from the text between its quotes. Rare escapes differ by language, so they give `None`.
    pub(super) fn escaped(text: &str) -> Option<Self> {
        let mut value = String::new();
        let mut chars = text.chars();
        while let Some(next) = chars.next() {
            value.push(match next {
                '\\' => match chars.next()? {
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    'u' => char::from_u32(u32::from_str_radix(&String::from_iter(chars.by_ref().take(4)), 16).ok()?)?,
                    plain @ ('\\' | '"' | '\'' | '`') => plain,
                    _ => return None,
                },
                plain => plain,
            });
        }
        Some(Self::String(value))
    }

    /// A decimal number, with any sign, digit separators and type suffix.
    pub fn number(text: &str) -> Option<Self> {
        let text = text.trim_end_matches(['l', 'L', 'd', 'D', 'f', 'F', 'm', 'M']).replace('_', "");
        let digits = text.trim_start_matches(['-', '+']).as_bytes();
        let decimal = matches!(digits, [b'0'..=b'9' | b'.', ..]) && !matches!(digits, [b'0', b'0'..=b'9', ..]);
        text.parse().ok().filter(|_| decimal).map(Self::Number)
    }

    /// The spelling that the languages of the C family share.
    pub(super) fn code(&self, quote: char) -> String {
        match self {
            Self::String(text) => quoted(text, quote),
            Self::Number(number) => number.to_string(),
            Self::Bool(value) => value.to_string(),
            Self::Null => "null".into(),
        }
    }
}

/// The text between the first and last character, which are quotes.
pub(super) fn unquoted(text: &str) -> &str {
    text.get(1..text.len().saturating_sub(1)).unwrap_or_default()
}

fn quoted(text: &str, quote: char) -> String {
    let mut code = String::from(quote);
    for next in text.chars() {
        match next {
            '\n' => code.push_str("\\n"),
            '\r' => code.push_str("\\r"),
            '\t' => code.push_str("\\t"),
            _ if next == '\\' || next == quote => code.extend(['\\', next]),
            // C# ends a line at the two separators, and Go rejects a byte order mark.
            _ if next.is_control() || matches!(next, '\u{2028}' | '\u{2029}' | '\u{feff}') => {
                let _ = write!(code, "\\u{:04x}", u32::from(next));
            }
            _ => code.push(next),
        }
    }
    code.push(quote);
    code
}
