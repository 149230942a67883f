//! Reads the tokens of MIR text, a line at a time.

use std::str::FromStr;

use crate::{
    base::{
        diagnostic::Diagnostic,
        source::{SourceFile, Span},
        symbol::Symbol,
    },
    ir::op::{Literal, print::is_word_character},
};

pub type Parsed<T> = Result<T, Diagnostic>;

/// A place in MIR text. It always stands at a token, a comment or the end of a line.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: &'a str,
    /// Where the file ends, in the offsets of a [`Span`].
    end: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(file: &'a SourceFile) -> Self {
        let mut cursor = Cursor { rest: &file.text, end: file.span.end };
        cursor.skip_blank_lines();
        cursor
    }

    /// The span of the next token. A sigil and the name after it count as one token.
    pub fn span(&self) -> Span {
        let sigil = usize::from(self.rest.starts_with(['%', '@', '$']));
        let name = Cursor { rest: &self.rest[sigil..], ..*self };
        let length = if name.at("\"") {
            name.string_length()
        } else {
            let joiners = if sigil == 1 { ".<>#" } else { ".-" };
            name.peek_while(|character| is_word_character(character) || joiners.contains(character)).len()
        };
        let one_character = self.rest.chars().next().map_or(0, char::len_utf8);
        Span::new(self.end - self.rest.len() as u32, one_character.max(sigil + length))
    }

    /// The length of the string that starts here, or of its opening quote alone if it is not closed.
    fn string_length(&self) -> usize {
        let mut is_escaped = false;
        for (offset, byte) in self.rest.bytes().enumerate().skip(1).take_while(|&(_, byte)| byte != b'\n') {
            if byte == b'"' && !is_escaped {
                return offset + 1;
            }
            is_escaped = byte == b'\\' && !is_escaped;
        }
        1
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn at(&self, symbol: &str) -> bool {
        self.rest.starts_with(symbol)
    }

    pub fn at_line_end(&self) -> bool {
        self.is_done() || self.rest.starts_with(['\n', ';'])
    }

    /// Goes to the next line that holds a token.
    pub fn skip_line(&mut self) {
        self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest);
        self.skip_blank_lines();
    }

    fn skip_blank_lines(&mut self) {
        self.rest = self.rest.trim_start();
        while self.at(";") {
            self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest.trim_start());
        }
    }

    fn advance(&mut self, bytes: usize) -> &'a str {
        let (token, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start_matches([' ', '\t', '\r']);
        token
    }

    fn peek_while(&self, belongs: impl Fn(char) -> bool) -> &'a str {
        &self.rest[..self.rest.find(|character| !belongs(character)).unwrap_or(self.rest.len())]
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let found = match (self.peek_word(), self.rest.chars().next()) {
            (_, None) => "the end of the file".into(),
            _ if self.at_line_end() => "the end of the line".into(),
            ("", Some(character)) => format!("`{}`", character.escape_debug()),
            (word, _) => format!("`{word:.40}`"),
        };
        Diagnostic::error(self.span(), format!("expected {what}, found {found}"))
    }

    pub fn eat(&mut self, symbol: &str) -> bool {
        self.at(symbol) && !self.advance(symbol.len()).is_empty()
    }

    pub fn expect(&mut self, symbol: &str) -> Parsed<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub fn peek_word(&self) -> &'a str {
        self.peek_while(is_word_character)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        self.peek_word() == word && self.eat(word)
    }

    pub fn word(&mut self, what: &str) -> Parsed<&'a str> {
        match self.peek_word() {
            "" => Err(self.expected(what)),
            word => Ok(self.advance(word.len())),
        }
    }

    /// A word that spells a `T`.
    pub fn word_as<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        let value = self.peek_word().parse().map_err(|_| self.expected(what))?;
        self.word(what)?;
        Ok(value)
    }

    /// A word or a string.
    pub fn name(&mut self) -> Parsed<Symbol> {
        if self.at("\"") { self.string() } else { self.word("a name").map(Symbol::new) }
    }

    /// What follows `@` or `$`: the name, and which of those of that name it is.
    pub fn global_name(&mut self) -> Parsed<(Symbol, u32)> {
        let name =
            match self.peek_while(|character| is_word_character(character) || ".<>".contains(character)) {
                "" => self.name()?,
                plain => Symbol::new(self.advance(plain.len())),
            };
        Ok((name, if self.eat("#") { self.word_as("a number")? } else { 1 }))
    }

    pub fn literal(&mut self) -> Parsed<Literal> {
        if self.at("\"") {
            return self.string().map(Literal::Str);
        }
        let text = self.peek_while(|character| is_word_character(character) || "-.".contains(character));
        let is_integer = text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
        let literal = match text {
            "null" => Some(Literal::Null),
            "true" | "false" => Some(Literal::Bool(text == "true")),
            _ if is_integer => text.parse().ok().map(Literal::Int),
            _ => text.parse().ok().map(Literal::float),
        };
        let what =
            if is_integer && text.len() > 18 { "a 64-bit integer" } else { "a `%value` or a constant" };
        let literal = literal.ok_or_else(|| self.expected(what))?;
        self.advance(text.len());
        Ok(literal)
    }

    fn string(&mut self) -> Parsed<Symbol> {
        let mut text = String::new();
        let mut characters = self.rest.char_indices().skip(1);
        while let Some((offset, character)) = characters.next().filter(|&(_, next)| next != '\n') {
            let decoded = match character {
                '"' => {
                    self.advance(offset + 1);
                    return Ok(Symbol::new(&text));
                }
                '\\' => unescape(&mut characters.by_ref().map(|(_, next)| next)),
                _ => Some(character),
            };
            text.push(decoded.ok_or_else(|| {
                let letter = self.rest[offset + 1..].chars().next().map_or(0, char::len_utf8);
                Diagnostic::error(self.span().part(offset..offset + 1 + letter), "unknown escape")
                    .with_help(r#"the escapes are \n, \t, \r, \", \\ and \uXXXX"#)
            })?);
        }
        Err(Diagnostic::error(self.span(), "this string is not closed on its line"))
    }
}

fn unescape(characters: &mut impl Iterator<Item = char>) -> Option<char> {
    match characters.next()? {
        'n' => Some('\n'),
        't' => Some('\t'),
        'r' => Some('\r'),
        'u' => {
            char::from_u32((0..4).try_fold(0, |code, _| Some(code * 16 + characters.next()?.to_digit(16)?))?)
        }
        character @ ('"' | '\\') => Some(character),
        _ => None,
    }
}
