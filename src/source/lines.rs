//! A file without a grammar: each line is a unit of one token.

use super::code::{Class, Code, Role, Token, Unit, WORD, hash};

pub fn code(text: &str, ignores_indentation: bool) -> Code {
    let mut code = Code { is_by_lines: true, ..Code::default() };
    for (line, text) in (1..).zip(text.lines()) {
        if text.chars().all(|c| c.is_whitespace() || "{};".contains(c)) {
            continue;
        }
        let (text, at) = (
            if ignores_indentation { text.trim() } else { text.trim_end() },
            code.units.len() as u32,
        );
        code.tokens.push(Token {
            hash: hash(WORD, text),
            line,
            extra_lines: 0,
            role: Role::Other,
            declares: false,
        });
        code.units.push(Unit {
            end: at + 1,
            tokens: at..at + 1,
            lines: (line, line),
            class: Class::Statement,
            ..Unit::default()
        });
    }
    code
}
