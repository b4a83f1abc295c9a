//! Tokens to qualified names and to types.
//!
//! They share a file because each holds the other: `Stack<int>::push`, `const shop::Cart&`.

use super::constant::constant;
use super::name::{Base, Component, Declarator, Name, Qualifiers, Signature, TraitImpl, Type};
use super::standard;
use super::token::{Token, spell};
use super::types::{
    BUILT_IN, IGNORED, adjusted, built_in, is_attribute, is_qualifier, is_type_keyword,
};

/// The qualified name of a type at the start of `tokens`, and what follows it.
fn type_path<'t, 'a>(tokens: &'t [Token<'a>]) -> Option<(Vec<Component>, &'t [Token<'a>])> {
    let mut reader = PathReader::new(tokens, false);
    let name = reader.name()?;
    Some((name.path, reader.rest))
}

pub struct PathReader<'t, 'a> {
    /// The tokens not yet read.
    pub rest: &'t [Token<'a>],
    /// Whether a `*` may be part of a component's name.
    wildcards: bool,
    /// Whether a scope was separated by `.`, `/` or `#`.
    pub dotted: bool,
}

impl<'t, 'a> PathReader<'t, 'a> {
    pub fn new(tokens: &'t [Token<'a>], wildcards: bool) -> Self {
        PathReader { rest: tokens, wildcards, dotted: false }
    }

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

    pub fn name(&mut self) -> Option<Name> {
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
        if name.path.is_empty() { None } else { Some(name) }
    }

    /// Takes `(int) const` only where `::` follows: the scope of a lambda or a local class.
    fn enclosing_signature(&mut self, name: &mut Name) {
        let (Some(list), Some(last)) =
            (self.rest.first().and_then(|t| t.group('(')), name.path.last_mut())
        else {
            return;
        };
        let scope = self.rest[1..].iter().find(|token| !is_qualifier(token));
        if scope.is_some_and(|token| token.is("::")) {
            let (signature, rest) = signature(list, &self.rest[1..]);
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
            last.arguments = Some(arguments(inner));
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
        } else if self.eat("#") {
            // A script's private method.
            name.push('#');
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
        if self.eat("?") {
            name.push('?');
        } else if self.eat("!") {
            name.push('!');
        }
        if name == "operator" {
            return Some(self.conversion());
        }
        if let Some(number) = name.strip_prefix("'lambda") {
            let number = number.trim_end_matches('\'').parse::<u64>();
            name = format!("{{lambda#{}}}", number.map_or(1, |n| n.saturating_add(2)));
        }
        Some(Component { name, arguments: self.eat_group('<').map(arguments), signature: None })
    }

    /// `operator const char*`: the target type runs up to the parameter list.
    fn conversion(&mut self) -> Component {
        let is_empty_list = |token: &Token<'_>| {
            token.group('(').is_some_and(|list| signature(list, &[]).0.parameters.is_empty())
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
        Component::plain(format!("operator {}", parse_type(target)))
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
            signature: Some(signature(list, &[]).0),
        },
        _ => Component::plain(format!("{{{}}}", spell(inner))),
    }
}

fn rust_type_path(tokens: &[Token<'_>]) -> Vec<Component> {
    let is_prefix =
        |t: &&Token<'_>| ["&", "&&", "*", "mut", "const", "dyn"].iter().any(|p| t.is(p));
    let tokens = &tokens[tokens.iter().take_while(is_prefix).count()..];
    match parse_type(tokens).base {
        Base::Named(path) => path,
        Base::Text(text) => vec![Component::plain(text)],
    }
}

fn arguments(list: &[Token<'_>]) -> Vec<Type> {
    // An empty pack leaves a stray comma.
    list.split(|token| token.is(",")).filter(|tokens| !tokens.is_empty()).map(parse_type).collect()
}

/// A parameter list with the qualifiers at the start of `after`, and what follows those.
pub fn signature<'t, 'a>(
    list: &[Token<'_>],
    after: &'t [Token<'a>],
) -> (Signature, &'t [Token<'a>]) {
    let declarations = list.split(|token| token.is(","));
    let parameters = declarations
        .filter_map(|tokens| tokens.split(|token| token.is("=")).next())
        .filter(|tokens| !tokens.is_empty())
        .map(|tokens| adjusted(parse_type(tokens)));
    let mut signature = Signature { parameters: parameters.collect(), ..Signature::default() };
    if signature.parameters == [Type::text("void")] {
        signature.parameters.clear();
    }
    let (qualifiers, rest) = after.split_at(after.iter().take_while(|t| is_qualifier(t)).count());
    let has = |text| qualifiers.iter().any(|token| token.is(text));
    signature.qualifiers = Qualifiers { constant: has("const"), volatile: has("volatile") };
    signature.reference = ["&&", "&"].into_iter().find(|mark| has(mark)).unwrap_or("");
    (signature, rest)
}

pub fn parse_type(tokens: &[Token<'_>]) -> Type {
    let repaired = with_marks_after_name(tokens);
    let tokens = repaired.as_deref().unwrap_or(tokens);
    if let Some(value) = constant(tokens) {
        return Type::text(value);
    }
    declared_type(tokens).unwrap_or_else(|| Type::text(spell(tokens)))
}

/// cpp_demangle sometimes prints `Graph::Node&` as `Graph&::Node`.
fn with_marks_after_name<'a>(tokens: &[Token<'a>]) -> Option<Vec<Token<'a>>> {
    let is_mark = |token: &Token<'_>| ["*", "&", "&&", "const"].iter().any(|mark| token.is(mark));
    let scope = 1 + tokens.windows(2).position(|pair| is_mark(&pair[0]) && pair[1].is("::"))?;
    let marks = 1 + tokens[..scope].iter().rposition(|token| !is_mark(token))?;
    if tokens[marks - 1].group('(').is_some() {
        return None;
    }
    let (_, rest) = type_path(&tokens[scope..])?;
    let name = &tokens[scope..tokens.len() - rest.len()];
    Some([&tokens[..marks], name, &tokens[marks..scope], rest].concat())
}

pub fn declared_type(mut tokens: &[Token<'_>]) -> Option<Type> {
    let mut qualifiers = Qualifiers::default();
    let mut keywords = Vec::new();
    let mut base = None;
    while let [token, rest @ ..] = tokens {
        match token.word() {
            Some("const") => qualifiers.constant = true,
            Some("volatile") => qualifiers.volatile = true,
            Some(word) if IGNORED.contains(&word) => {}
            Some(word) if BUILT_IN.contains(&word) && base.is_none() => keywords.push(word),
            None if is_attribute(token) => {}
            _ if base.is_some() || !keywords.is_empty() => break,
            Some("decltype") => {
                if spell(rest.first()?.group('(')?) != "nullptr" {
                    return None;
                }
                base = Some(Base::Named(["std", "nullptr_t"].map(Component::plain).into()));
                tokens = &rest[1..];
                continue;
            }
            _ => {
                let (path, after) = type_path(tokens)?;
                (base, tokens) = (Some(Base::Named(path)), after);
                continue;
            }
        }
        tokens = rest;
    }
    let base = base.or_else(|| built_in(&keywords).map(Base::Text))?;
    Some(Type { qualifiers, base, declarator: declarator(tokens)? })
}

fn declarator(mut tokens: &[Token<'_>]) -> Option<Vec<Declarator>> {
    let mut parts = Vec::new();
    while let [token, rest @ ..] = tokens {
        let mark = ["*", "&", "&&", "const", "volatile", "..."].into_iter().find(|m| token.is(m));
        let mut rest = rest;
        match (mark, token) {
            // Substituting `T&` into `T&&` collapses to `T&`; demanglers differ on doing so.
            (Some(new @ ("&" | "&&")), _) => match parts.last_mut() {
                Some(Declarator::Mark(old @ ("&" | "&&"))) => *old = new.min(*old),
                _ => parts.push(Declarator::Mark(new)),
            },
            (Some("const"), _) if matches!(parts.last(), Some(Declarator::Mark("&" | "&&"))) => {}
            (Some(mark), _) => parts.push(Declarator::Mark(mark)),
            _ if is_attribute(token) => {}
            (_, Token::Group('[', size)) => {
                parts.push(Declarator::Array(constant(size).unwrap_or_else(|| spell(size))));
            }
            (_, Token::Group('(', inner)) if is_nested_declarator(inner) => {
                parts.push(Declarator::Nested(declarator(inner)?));
            }
            (_, Token::Group('(', list)) => {
                let (call, after) = signature(list, rest);
                parts.push(Declarator::Call(call));
                rest = after;
            }
            (_, Token::Word(_)) => match type_path(tokens)? {
                (class, [scope, star, after @ ..]) if scope.is("::") && star.is("*") => {
                    parts.push(Declarator::MemberOf(class));
                    rest = after;
                }
                // Anything else is the parameter's name.
                (path, _) if path.len() == 1 => {}
                _ => return None,
            },
            _ => return None,
        }
        tokens = rest;
    }
    Some(parts)
}

/// Tells the `(*)` and `(Cart::*)` of a function pointer from a parameter list.
fn is_nested_declarator(inner: &[Token<'_>]) -> bool {
    let first = inner.iter().find(|token| !token.word().is_some_and(|w| IGNORED.contains(&w)));
    first.is_some_and(|first| first.is("*") || first.is("&") || first.is("&&"))
        || inner.windows(2).any(|pair| pair[0].is("::") && pair[1].is("*"))
            && !inner.iter().any(|token| token.is(","))
            && matches!(type_path(inner), Some((_, [scope, ..])) if scope.is("::"))
}
