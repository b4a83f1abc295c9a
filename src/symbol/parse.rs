//! Tokens to a `Name`: finds the function's path among whatever a declaration puts around it.

use super::name::{Base, Component, Name, TraitImpl};
use super::standard;
use super::token::{Token, spell};
use super::types::{self, is_type_keyword};

/// Words that take parentheses in a declaration without being its function.
const NOT_FUNCTIONS: [&str; 6] =
    ["decltype", "__attribute__", "__declspec", "alignas", "requires", "explicit"];

pub struct Parsed {
    pub name: Name,
    /// Scopes are separated by `.` or `/`, so this is not C++.
    pub dotted: bool,
    /// The names that a leading `template <…>` declares.
    pub placeholders: Vec<String>,
    /// With no parameter list to mark it as a declaration, words around the name were passed over.
    pub is_partial: bool,
}

/// With `wildcards`, a `*` in the function's path is part of a component's name.
pub fn parse_name(tokens: &[Token<'_>], wildcards: bool) -> Option<Parsed> {
    let mut placeholders = Vec::new();
    let mut found = None;
    let mut rest = tokens;
    while let [first, after @ ..] = rest {
        if let (true, Some(list)) = (first.is("template"), after.first().and_then(|t| t.group('<')))
        {
            placeholders.extend(declared_names(list));
            rest = &after[1..];
            continue;
        }
        if let Some(inner) = first.group('(').filter(|inner| wraps_declarator(inner)) {
            // `void (*handler(int))(char)`: the function is inside its return type.
            let start = inner.iter().position(|t| !t.is("*") && !t.is("&") && !t.is("&&"))?;
            return parse_name(&inner[start..], wildcards);
        }
        let is_first = rest.len() == tokens.len() || tokens[0].word().is_some_and(is_type_keyword);
        let pointer_to_return_type = found.is_some() && first.is("*");
        let mut reader = PathReader { rest, wildcards, dotted: false };
        let keyword = first.word().filter(|w| is_type_keyword(w) || NOT_FUNCTIONS.contains(w));
        let is_prefix = keyword.is_some() && !after.is_empty() && !names_itself(first, after);
        if pointer_to_return_type || is_prefix {
            found = found.or(Some(None));
            let takes_arguments = keyword.is_some_and(|word| NOT_FUNCTIONS.contains(&word))
                && after[0].group('(').is_some();
            rest = &after[usize::from(takes_arguments)..];
            continue;
        }
        let Some(mut name) = reader.name() else {
            rest = after;
            continue;
        };
        rest = reader.rest;
        let list = rest.first().and_then(|t| t.group('(')).filter(|list| !wraps_declarator(list));
        if let Some(list) = list {
            name.path.last_mut()?.signature = Some(types::signature(list, &rest[1..]).0);
            return Some(Parsed { name, dotted: reader.dotted, placeholders, is_partial: false });
        }
        let is_whole = is_first && rest.iter().all(|token| token.is(";"));
        found = Some(Some((name, reader.dotted, is_whole)));
    }
    let (name, dotted, is_whole) = found??;
    Some(Parsed { name, dotted, placeholders, is_partial: !is_whole })
}

/// Outside C++, `double` and `long` are fine names for a function or a module.
fn names_itself(keyword: &Token<'_>, after: &[Token<'_>]) -> bool {
    let takes_arguments = keyword.word().is_some_and(|word| NOT_FUNCTIONS.contains(&word));
    let called = after[0].group('(').is_some_and(|list| !wraps_declarator(list));
    after[0].is(".") || called && !takes_arguments
}

fn wraps_declarator(inner: &[Token<'_>]) -> bool {
    inner.first().is_some_and(|first| first.is("*") || first.is("&") || first.is("&&"))
        && inner.iter().any(|token| token.group('(').is_some())
}

fn declared_names(list: &[Token<'_>]) -> Vec<String> {
    let name = |parameter: &[Token<'_>]| {
        let declaration = parameter.split(|token| token.is("=")).next()?;
        Some(declaration.last()?.word()?.to_owned())
    };
    list.split(|token| token.is(",")).filter_map(name).collect()
}

/// The qualified name of a type at the start of `tokens`, and what follows it.
pub fn type_path<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Vec<Component>, &'t [Token<'a>])> {
    let mut reader = PathReader { rest: tokens, wildcards: false, dotted: false };
    let name = reader.name()?;
    Some((name.path, reader.rest))
}

struct PathReader<'t, 'a> {
    rest: &'t [Token<'a>],
    wildcards: bool,
    dotted: bool,
}

impl<'t, 'a> PathReader<'t, 'a> {
    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest.first().is_some_and(|token| token.is(text));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn eat_group(&mut self, opener: char) -> Option<&'t [Token<'a>]> {
        let inner = self.rest.first()?.group(opener)?;
        self.rest = &self.rest[1..];
        Some(inner)
    }

    fn name(&mut self) -> Option<Name> {
        let mut name = Name { global: self.eat("::"), ..Name::default() };
        let mut end = self.rest;
        loop {
            if let Some(inner) = self.eat_group('<') {
                self.angle_component(inner, &mut name);
            } else if let Some(component) = self.component() {
                name.path.push(component);
            } else {
                // The `::` of `Cart::*` belongs to a member pointer, not to this path.
                self.rest = end;
                break;
            }
            end = self.rest;
            self.enclosing_signature(&mut name);
            if self.eat(".") || self.eat("/") || self.eat("#") {
                self.dotted = true;
            } else if !self.eat("::") {
                break;
            }
        }
        if name.path.len() > 1 && name.path[0].name == "crate" {
            name.path.remove(0);
        }
        standard::normalise(&mut name.path);
        (!name.path.is_empty()).then_some(name)
    }

    /// Takes `(int) const` only where `::` follows: the scope of a lambda or a local class.
    fn enclosing_signature(&mut self, name: &mut Name) {
        let (Some(list), Some(last)) =
            (self.rest.first().and_then(|t| t.group('(')), name.path.last_mut())
        else {
            return;
        };
        let scope = self.rest[1..].iter().find(|token| !types::is_qualifier(token));
        if scope.is_some_and(|token| token.is("::")) {
            let (signature, rest) = types::signature(list, &self.rest[1..]);
            (last.signature, self.rest) = (Some(signature), rest);
        }
    }

    /// Rust's `<T>`, `<T as Trait>`, `<impl Trait for T>` and `::<A, B>`; Java's `<init>`.
    fn angle_component(&mut self, inner: &[Token<'a>], name: &mut Name) {
        let is_impl = inner.first().is_some_and(|token| token.is("impl"));
        let is_lambda =
            inner.first().and_then(Token::word).is_some_and(|w| w.starts_with("lambda_"));
        let is_scope = self.rest.first().is_some_and(|token| token.is("::"));
        if is_lambda {
            name.path.push(Component::plain(format!("{{{}}}", spell(inner))));
        } else if self.dotted || name.path.is_empty() && !is_scope {
            name.path.push(Component::plain(format!("<{}>", spell(inner))));
        } else if let (Some(last), false) = (name.path.last_mut(), is_impl) {
            last.arguments = Some(types::arguments(inner));
        } else {
            let inner = &inner[usize::from(is_impl)..];
            let (owner, implemented) = match inner.iter().position(|t| t.is("as") || t.is("for")) {
                Some(at) if is_impl => (&inner[at + 1..], Some(&inner[..at])),
                Some(at) if at > 0 => (&inner[..at], Some(&inner[at + 1..])),
                _ => (inner, None),
            };
            name.path = rust_type_path(owner);
            name.trait_impl = implemented.map(|tokens| TraitImpl {
                path: rust_type_path(tokens),
                type_end: name.path.len(),
            });
        }
    }

    fn component(&mut self) -> Option<Component> {
        if let Some(inner) = self.eat_group('{') {
            return Some(closure(inner));
        }
        // Go's `main.(*Server).Run`.
        if let ([Token::Group('(', receiver), dot, ..], true) = (self.rest, self.dotted)
            && dot.is(".")
        {
            self.rest = &self.rest[1..];
            return Some(Component::plain(spell(receiver).trim_start_matches('*')));
        }
        let mut name = String::new();
        if self.eat("~") {
            name.push('~');
        } else if self.dotted && self.eat(".") {
            name.push('.');
        }
        let prefix = name.len();
        while let [token, after @ ..] = self.rest {
            let joined = name.len() == prefix || name.ends_with('*');
            let word_follows = || after.iter().find(|t| !t.is("*")).is_some_and(starts_name);
            match token {
                Token::Word(word) if joined => name.push_str(word),
                Token::TightStar if self.wildcards => name.push('*'),
                // Between two words, a spaced `*` ends a return type: `Tensor *get`.
                Token::Mark("*") if self.wildcards && (name.is_empty() || !word_follows()) => {
                    name.push('*');
                }
                _ => break,
            }
            self.rest = after;
            if name.starts_with("operator") && !name.ends_with(|c: char| c.is_alphanumeric()) {
                break;
            }
        }
        if name.len() == prefix {
            return None;
        }
        // Ruby's `valid?` and `save!` are not `valid` and `save`.
        name.extend(["?", "!"].into_iter().find(|mark| self.eat(mark)));
        if name == "operator" {
            return Some(self.conversion());
        }
        if let Some(number) = name.strip_prefix("'lambda") {
            let number = number.trim_end_matches('\'').parse::<u64>();
            name = format!("{{lambda#{}}}", number.map_or(1, |n| n.saturating_add(2)));
        }
        Some(Component {
            name,
            arguments: self.eat_group('<').map(types::arguments),
            signature: None,
        })
    }

    /// `operator const char*`: the target type runs up to the parameter list.
    fn conversion(&mut self) -> Component {
        let is_empty_list = |token: &Token<'_>| {
            token.group('(').is_some_and(|list| types::signature(list, &[]).0.parameters.is_empty())
        };
        let end = self.rest.iter().position(is_empty_list).unwrap_or(self.rest.len());
        let (target, rest) = self.rest.split_at(end);
        self.rest = rest;
        if target.is_empty() {
            return Component::plain("operator");
        }
        // A conversion template repeats its target as an argument list: `operator int<int>`.
        let target = match target {
            [head @ .., before, Token::Group('<', _)]
                if before.word().is_none_or(is_type_keyword) =>
            {
                &target[..=head.len()]
            }
            _ => target,
        };
        Component::plain(format!("operator {}", types::parse_type(target)))
    }
}

fn starts_name(token: &Token<'_>) -> bool {
    token.word().is_some() || token.is("&") || token.is("~")
}

/// `{lambda(int)#2}`, `{unnamed type#1}`, and Rust's `{closure#0}` and `{{closure}}`.
fn closure(inner: &[Token<'_>]) -> Component {
    match inner {
        [word, Token::Group('(', list), number @ ..] if word.is("lambda") => Component {
            name: format!("{{lambda{}}}", spell(number)),
            arguments: None,
            signature: Some(types::signature(list, &[]).0),
        },
        _ => Component::plain(format!("{{{}}}", spell(inner))),
    }
}

fn rust_type_path(tokens: &[Token<'_>]) -> Vec<Component> {
    let is_prefix =
        |t: &&Token<'_>| ["&", "&&", "*", "mut", "const", "dyn"].iter().any(|p| t.is(p));
    let tokens = &tokens[tokens.iter().take_while(is_prefix).count()..];
    match types::parse_type(tokens).base {
        Base::Named(path) => path,
        Base::Text(text) => vec![Component::plain(text)],
    }
}
