//! Just enough tokens to tell code from strings and comments, for masking and for layout.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// `(`, `[`, `{`, or the `$` or `%` that opens code in a template.
    Open(u8),
    Close(u8),
    Quote,
    HeredocOpen,
    HeredocClose,
    /// The literal part of a string or heredoc.
    Text,
    Newline,
    Comment,
    Word,
    /// A lone `=`, or any other single character.
    Mark(u8),
    Comparison,
    Invalid(&'static str),
}

enum Mode {
    Bracket,
    Quoted(usize),
    Heredoc { start: usize, delimiter: Range<usize> },
}

pub struct Lexer<'a> {
    text: &'a [u8],
    at: usize,
    modes: Vec<Mode>,
}

/// Where a text starts, past a byte order mark.
pub fn first_offset(text: &str) -> usize {
    text.len() - text.trim_start_matches('\u{feff}').len()
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-') || !byte.is_ascii()
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), at: first_offset(text), modes: Vec::new() }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    fn take(&mut self, length: usize, token: Token) -> (Token, Range<usize>) {
        self.at += length;
        (token, self.at - length..self.at)
    }

    fn fail(&mut self, at: usize, cause: &'static str) -> (Token, Range<usize>) {
        self.modes.clear();
        self.at = self.text.len();
        (Token::Invalid(cause), at..at + 1)
    }

    fn code(&mut self) -> Option<(Token, Range<usize>)> {
        self.at += self.rest().iter().position(|byte| !matches!(byte, b' ' | b'\t'))?;
        let rest = self.rest();
        Some(match rest {
            [b'\n', ..] => self.take(1, Token::Newline),
            [b'\r', b'\n', ..] => self.take(2, Token::Newline),
            [b'\r', ..] => self.fail(self.at, "a line ends with a lone carriage return; save the file with LF or CRLF"),
            [0xc2, 0xa0, ..] => self.fail(self.at, "this is a no-break space; replace it with a plain one"),
            [b'#', ..] | [b'/', b'/', ..] => {
                let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
                self.take(line.strip_suffix(b"\r").unwrap_or(line).len(), Token::Comment)
            }
            [b'/', b'*', inside @ ..] => match memchr::memmem::find(inside, b"*/") {
                Some(length) => self.take(length + 4, Token::Comment),
                None => self.fail(self.at, "this comment is never closed"),
            },
            [b'"', ..] => {
                self.modes.push(Mode::Quoted(self.at));
                self.take(1, Token::Quote)
            }
            [b'<', b'<', ..] => self.open_heredoc(),
            [bracket @ (b'(' | b'[' | b'{'), ..] => {
                self.modes.push(Mode::Bracket);
                self.take(1, Token::Open(*bracket))
            }
            [bracket @ (b')' | b']' | b'}'), ..] => {
                self.modes.pop();
                self.take(1, Token::Close(*bracket))
            }
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'=', b'>', ..] | [b':', b':', ..] => {
                self.take(2, Token::Comparison)
            }
            [first, ..] if is_word_byte(*first) && *first != b'-' => {
                self.take(rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len()), Token::Word)
            }
            _ => self.take(1, Token::Mark(rest[0])),
        })
    }

    fn open_heredoc(&mut self) -> (Token, Range<usize>) {
        let from = self.at + if self.rest().starts_with(b"<<-") { 3 } else { 2 };
        let to = from + self.text[from..].iter().take_while(|&&byte| is_word_byte(byte)).count();
        let newline = match &self.text[to..] {
            [b'\n', ..] if to > from => 1,
            [b'\r', b'\n', ..] if to > from => 2,
            _ => return self.fail(self.at, "a heredoc opens with `<<NAME` and a new line"),
        };
        self.modes.push(Mode::Heredoc { start: self.at, delimiter: from..to });
        self.take(to + newline - self.at, Token::HeredocOpen)
    }

    fn open_template(&mut self) -> Option<(Token, Range<usize>)> {
        let [sign @ (b'$' | b'%'), b'{', ..] = self.rest() else { return None };
        self.modes.push(Mode::Bracket);
        Some(self.take(2, Token::Open(*sign)))
    }

    fn quoted(&mut self, start: usize) -> (Token, Range<usize>) {
        let (rest, mut length) = (self.rest(), 0);
        loop {
            length += match &rest[length..] {
                [] | [b'\n', ..] => return self.fail(start, "this string is not closed on its line"),
                [b'"', ..] | [b'$' | b'%', b'{', ..] => break,
                [b'\\', b'n' | b'r' | b't' | b'"' | b'\\' | b'u' | b'U', ..] => 2,
                [b'\\', ..] => return self.fail(self.at + length, "this is no escape that HCL knows"),
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
                _ => 1,
            };
        }
        if length > 0 {
            return self.take(length, Token::Text);
        }
        self.open_template().unwrap_or_else(|| {
            self.modes.pop();
            self.take(1, Token::Quote)
        })
    }

    fn heredoc(&mut self, start: usize, delimiter: Range<usize>) -> (Token, Range<usize>) {
        let rest = self.rest();
        if rest.is_empty() {
            return self.fail(start, "this heredoc is never closed");
        }
        if let Some(open) = self.open_template() {
            return open;
        }
        if self.text[self.at - 1] == b'\n' {
            let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
            if line.trim_ascii() == &self.text[delimiter] {
                self.modes.pop();
                return self.take(line.trim_ascii_end().len(), Token::HeredocClose);
            }
        }
        let mut length = 0;
        while let Some(skipped) = memchr::memchr3(b'\n', b'$', b'%', &rest[length..]) {
            length += skipped;
            length += match &rest[length..] {
                [b'\n', ..] => return self.take(length + 1, Token::Text),
                [_, b'{', ..] => return self.take(length, Token::Text),
                [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
                _ => 1,
            };
        }
        self.take(rest.len(), Token::Text)
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Token, Range<usize>);

    fn next(&mut self) -> Option<Self::Item> {
        match self.modes.last() {
            None | Some(Mode::Bracket) => self.code(),
            Some(&Mode::Quoted(start)) => Some(self.quoted(start)),
            Some(Mode::Heredoc { start, delimiter }) => Some(self.heredoc(*start, delimiter.clone())),
        }
    }
}
