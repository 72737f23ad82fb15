//! Splits PTX text into tokens.

use crate::{Error, Literal, MAX_TEXT_BYTES};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Word(&'a str),
    /// A directive or modifier, without its dot.
    Dotted(&'a str),
    Number(&'a str),
    /// A string, without its quotes.
    Text(&'a str),
    Mark(&'static str),
    End,
}

impl fmt::Display for Token<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Token::Word(text) | Token::Number(text) | Token::Mark(text) => write!(f, "'{text:.80}'"),
            Token::Dotted(text) => write!(f, "'.{text:.80}'"),
            Token::Text(_) => write!(f, "a string"),
            Token::End => write!(f, "the end of the text"),
        }
    }
}

/// The commonest come first, and each comes before any mark that it starts with.
const MARKS: [&str; 32] = [
    ",", ";", "[", "]", "+", "{", "}", "(", ")", "@", ":", "-", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "<",
    ">", "=", "!", "&", "|", "*", "/", "%", "^", "~", "?",
];

#[derive(Clone)]
pub struct Lexer<'a> {
    rest: &'a str,
    line: u32,
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8]) -> Result<Self, Error> {
        if text.len() > MAX_TEXT_BYTES {
            let reason = format!("the text has {} bytes, and the limit is {MAX_TEXT_BYTES}", text.len());
            return Err(Error { line: 1, reason });
        }
        match str::from_utf8(text) {
            Ok(rest) if rest.is_ascii() => Ok(Self { rest, line: 1 }),
            _ => {
                let line = 1 + text.iter().take_while(|byte| byte.is_ascii()).filter(|&&byte| byte == b'\n').count();
                Err(Error { line: line as u32, reason: "unexpected non-ASCII character".into() })
            }
        }
    }

    /// The next token, and its line.
    pub fn next(&mut self) -> Result<(Token<'a>, u32), Error> {
        self.skip_blanks()?;
        let bytes = self.rest.as_bytes();
        let word_follows = bytes.get(1).copied().is_some_and(in_word);
        let token = match bytes.first() {
            None => Token::End,
            Some(b'0'..=b'9') => Token::Number(self.take(self.number_length())),
            Some(b'.') if word_follows => {
                let mut end = self.word_end(1);
                while self.rest[end..].starts_with("::") {
                    end = self.word_end(end + 2);
                }
                Token::Dotted(&self.take(end)[1..])
            }
            Some(&first) if in_word(first) || first == b'%' && word_follows => Token::Word(self.take(self.word_end(1))),
            Some(b'"') => {
                let end = self.string_end().ok_or_else(|| self.error("a string is not closed".into()))?;
                Token::Text(&self.take(end + 1)[1..end])
            }
            Some(&first) => {
                let mark = MARKS.iter().find(|mark| self.rest.starts_with(**mark));
                let mark = mark.ok_or_else(|| self.error(format!("unexpected character {:?}", first as char)))?;
                self.take(mark.len());
                Token::Mark(mark)
            }
        };
        Ok((token, self.line))
    }

    fn skip_blanks(&mut self) -> Result<(), Error> {
        loop {
            let length = match self.rest.as_bytes() {
                [b' ' | b'\t'..=b'\r', ..] => 1,
                // A `#` starts a line marker left by a preprocessor.
                [b'/', b'/', ..] | [b'#', b' ', b'0'..=b'9', ..] | [b'#', b'l', b'i', b'n', b'e', ..] => {
                    self.rest.find('\n').unwrap_or(self.rest.len())
                }
                [b'/', b'*', ..] => {
                    4 + self.rest[2..].find("*/").ok_or_else(|| self.error("a comment is not closed".into()))?
                }
                _ => return Ok(()),
            };
            self.line += self.take(length).bytes().filter(|&byte| byte == b'\n').count() as u32;
        }
    }

    fn word_end(&self, start: usize) -> usize {
        start + self.rest.bytes().skip(start).take_while(|&byte| in_word(byte)).count()
    }

    fn number_length(&self) -> usize {
        let mut end = self.word_end(0);
        if self.rest[end..].starts_with('.') {
            end = self.word_end(end + 1);
        }
        let is_decimal = self.rest[..end - 1].bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        if is_decimal && self.rest[..end].ends_with(['e', 'E']) && self.rest[end..].starts_with(['+', '-']) {
            end = self.word_end(end + 1);
        }
        end
    }

    fn string_end(&self) -> Option<usize> {
        let mut end = 1;
        loop {
            match self.rest.as_bytes().get(end)? {
                b'"' => return Some(end),
                b'\n' => return None,
                b'\\' => end += 2,
                _ => end += 1,
            }
        }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn error(&self, reason: String) -> Error {
        Error { line: self.line, reason }
    }
}

/// The value of a [`Token::Number`], if it is well formed.
pub fn number(text: &str) -> Option<Literal> {
    let (digits, unsigned) = text.strip_suffix('U').map_or((text, false), |digits| (digits, true));
    let value = match digits.as_bytes() {
        [b'0', b'f' | b'F', hex @ ..] if hex.len() == 8 => {
            return u32::from_str_radix(&text[2..], 16).ok().map(Literal::Single);
        }
        [b'0', b'd' | b'D', hex @ ..] if hex.len() == 16 => {
            return u64::from_str_radix(&text[2..], 16).ok().map(|bits| Literal::Double(f64::from_bits(bits)));
        }
        [b'0', b'x' | b'X', ..] => u64::from_str_radix(&digits[2..], 16),
        [b'0', b'b' | b'B', ..] => u64::from_str_radix(&digits[2..], 2),
        _ if text.contains(['.', 'e', 'E']) => return text.parse().ok().map(Literal::Double),
        [b'0', ..] => u64::from_str_radix(digits, 8),
        _ => digits.parse(),
    }
    .ok()?;
    Some(i64::try_from(value).ok().filter(|_| !unsigned).map_or(Literal::Unsigned(value), Literal::Signed))
}

/// The text of a [`Token::Text`], whose octal escapes spell UTF-8.
pub fn unescape(text: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    loop {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', byte @ (b'\\' | b'"'), ..] => (byte, 2),
            [byte, ..] => (byte, 1),
            [] => return String::from_utf8_lossy(&bytes).into_owned(),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}
