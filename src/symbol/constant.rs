//! A template's argument or an array's size as the plain number that a symbol has.

use super::token::Token;

/// Loosest first. A shift is two tokens.
const OPERATORS: [&[&str]; 6] =
    [&["|"], &["^"], &["&"], &["<", ">"], &["+", "-"], &["*", "/", "%"]];
/// Each operator costs a level of recursion.
const LONGEST_EXPRESSION: usize = 32;

/// `4`, `4ul`, `(unsigned long)4`, `2 * 2`, `'a'` and `(char)97`.
pub fn constant(tokens: &[Token<'_>]) -> Option<String> {
    match tokens {
        [Token::Group('(', _), word] | [word] if word.is("true") || word.is("false") => {
            word.word().map(str::to_owned)
        }
        [Token::Group('(', cast), rest @ ..] if matches!(&cast[..], [to] if to.is("bool")) => {
            Some((value(rest)? != 0).to_string())
        }
        _ => value(tokens).map(|number| number.to_string()),
    }
}

fn value(tokens: &[Token<'_>]) -> Option<i128> {
    match tokens {
        [Token::Word(word)] => return literal(word),
        [Token::Group('(', inner)] => return value(inner),
        _ if tokens.len() > LONGEST_EXPRESSION => return None,
        _ => {}
    }
    for operators in OPERATORS {
        let is_binary = |&at: &usize| {
            operators.iter().any(|operator| tokens[at].is(operator)) && is_operand(&tokens[at - 1])
        };
        if let Some(at) = (1..tokens.len()).rfind(is_binary) {
            return apply(value(&tokens[..at])?, &tokens[at], &tokens[at + 1..]);
        }
    }
    match tokens {
        [minus, rest @ ..] if minus.is("-") => value(rest)?.checked_neg(),
        [Token::Group('(', _), rest @ ..] => value(rest),
        _ => None,
    }
}

/// A cast is none, so the `-` of `(char)-1` is a sign.
fn is_operand(token: &Token<'_>) -> bool {
    match token {
        Token::Word(word) => literal(word).is_some(),
        Token::Group('(', inner) => !inner.first().and_then(Token::word).is_some_and(is_name),
        _ => false,
    }
}

fn is_name(word: &str) -> bool {
    literal(word).is_none()
}

fn apply(left: i128, operator: &Token<'_>, right: &[Token<'_>]) -> Option<i128> {
    let Token::Mark(operator) = *operator else { return left.checked_mul(value(right)?) };
    if let "<" | ">" = operator {
        let (_, right) = right.split_first().filter(|(second, _)| second.is(operator))?;
        let factor = 2_i128.checked_pow(value(right)?.try_into().ok()?)?;
        return if operator == "<" {
            left.checked_mul(factor)
        } else {
            Some(left.div_euclid(factor))
        };
    }
    let right = value(right)?;
    match operator {
        "|" => Some(left | right),
        "^" => Some(left ^ right),
        "&" => Some(left & right),
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        "/" => left.checked_div(right),
        _ => left.checked_rem(right),
    }
}

fn literal(word: &str) -> Option<i128> {
    let digits = word.trim_end_matches(['u', 'U', 'l', 'L']);
    match word.as_bytes() {
        [b'\'', character, b'\''] => Some(i128::from(*character)),
        [b'0', b'x' | b'X', ..] => i128::from_str_radix(&digits[2..], 16).ok(),
        [b'0', b'b' | b'B', ..] => i128::from_str_radix(&digits[2..], 2).ok(),
        [b'0', ..] => i128::from_str_radix(digits, 8).ok(),
        _ => digits.parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::symbol::token::tokenize;

    #[test]
    fn an_expression_of_literals_is_its_value() {
        for (text, expected) in [
            ("2 * 2", Some("4")),
            ("1+2*3", Some("7")),
            ("(1 + 2) * 3 - 4 - -1", Some("6")),
            ("1 << 4 | 0b11 & 010 ^ 0x2", Some("18")),
            ("(64 >> 2) / 3 % 3", Some("2")),
            ("(unsigned long)4", Some("4")),
            ("(char)-1", Some("-1")),
            ("(bool)1", Some("true")),
            ("'a'", Some("97")),
            ("1 / 0", None),
            ("1 << 200", None),
            ("1 < 2", None),
            ("N * 2", None),
            ("int*", None),
        ] {
            assert_eq!(constant(&tokenize(text).unwrap()).as_deref(), expected, "{text}");
        }
    }
}
