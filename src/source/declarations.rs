//! The typedefs, numbers, classes and functions that C or C++ text declares outside function bodies.
//!
//! It reads lexemes and not a syntax tree, because it runs on every header of a project, and
//! headers are where macros derail the grammar most.

use std::sync::Arc;

use super::language::Family;
use super::languages::{LANGUAGES, extension, language_of};
use super::macros::lexeme::{self, Lexeme, is_word};
use super::macros::looks_like_macro;
use crate::symbol::{Declaration, Meaning};

const DEEPEST_SCOPE: usize = 64;
/// In bytes. A longer statement is a table or a run of macros.
const LONGEST_DECLARATION: usize = 4096;
const CLASS_KEYS: [&str; 4] = ["class", "struct", "union", "enum"];

pub fn is_c_family(path: &str) -> bool {
    language_of(path).is_some_and(|at| LANGUAGES[at].family == Family::C)
}

/// Of a C or C++ file: whether others may include or import it.
pub fn is_header(path: &str) -> bool {
    !matches!(extension(path), Some("c" | "cc" | "cpp" | "cxx" | "c++" | "C" | "CPP"))
}

/// Of its functions, only those that are wanted, by name or as `operator`.
pub fn declarations(text: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Declaration> {
    let mut reader = Reader { scope: Arc::default(), open: Vec::new(), found: Vec::new() };
    let code = reader.preprocess(lexeme::split(text).0);
    let (mut start, mut at, mut parentheses) = (0, 0, 0_usize);
    // What stands for the class in `typedef struct {…} name;`.
    let mut prefix = Vec::new();
    while let Some(lexeme) = code.get(at) {
        let head = &code[start..at];
        at += 1;
        match lexeme.text {
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.saturating_sub(1),
            "{" if parentheses > 0 => at = after_block(&code, at),
            ":" if head.last().is_some_and(|last| is_access(last.text)) => start = at,
            ";" | "{" | "}" => {
                let statement = [&std::mem::take(&mut prefix)[..], head].concat();
                let length: usize = statement.iter().map(|own| own.text.len()).sum();
                let statement = if length > LONGEST_DECLARATION { &[] } else { &statement[..] };
                if lexeme.text == "}" {
                    prefix = reader.close();
                } else if lexeme.text == ";" {
                    reader.statement(statement, &is_wanted);
                } else if !reader.open(statement) {
                    reader.statement(statement, &is_wanted);
                    at = after_block(&code, at);
                }
                (start, parentheses) = (at, 0);
            }
            _ => {}
        }
    }
    reader.found
}

struct Reader<'a> {
    scope: Arc<[String]>,
    /// For each open brace: the scope outside it, and how its `typedef` began.
    open: Vec<(Arc<[String]>, Vec<Lexeme<'a>>)>,
    found: Vec<Declaration>,
}

impl<'a> Reader<'a> {
    fn add(&mut self, name: &str, meaning: Meaning) {
        self.found.push(Declaration { scope: self.scope.clone(), name: name.to_owned(), meaning });
    }

    fn enter(&mut self, name: &str) {
        self.scope = self.scope.iter().cloned().chain([name.to_owned()]).collect();
    }

    /// Takes the macros. Every branch of an `#if` is kept, but for `#if 0` and a later branch that
    /// opens or closes the first one's brace again.
    fn preprocess(&mut self, lexemes: Vec<Lexeme<'a>>) -> Vec<Lexeme<'a>> {
        struct Branch {
            start: usize,
            depth: isize,
            is_first: bool,
            is_dead: bool,
        }
        let (mut code, mut branches, mut depth) = (Vec::new(), Vec::<Branch>::new(), 0);
        for lexeme in lexemes {
            let Some(directive) = lexeme.text.strip_prefix('#') else {
                depth += isize::from(lexeme.text == "{") - isize::from(lexeme.text == "}");
                code.push(lexeme);
                continue;
            };
            let directive = directive.replace("\\\n", " ");
            let words = lexeme::split(&directive).0;
            let [keyword, rest @ ..] = &words[..] else { continue };
            let mut is_first = keyword.text.starts_with("if");
            if (keyword.text.starts_with("el") || keyword.text == "endif")
                && let Some(ended) = branches.pop()
            {
                if ended.is_dead || !ended.is_first && depth != ended.depth {
                    code.truncate(ended.start);
                    depth = ended.depth;
                }
                is_first = ended.is_first && ended.is_dead;
            }
            if keyword.text.starts_with("if") || keyword.text.starts_with("el") {
                let is_dead = matches!(rest, [condition] if condition.text == "0");
                branches.push(Branch { start: code.len(), depth, is_first, is_dead });
            } else if let ("define", [name, body @ ..]) = (keyword.text, rest)
                && body.first().is_some_and(|first| first.text != "(")
                && !branches.last().is_some_and(|branch| branch.is_dead)
            {
                self.add(name.text, Meaning::Alias { target: spell(body), parameters: Vec::new() });
            }
        }
        code
    }

    /// Whether the brace after `head` holds declarations.
    fn open(&mut self, head: &[Lexeme<'a>]) -> bool {
        if self.open.len().max(self.scope.len()) >= DEEPEST_SCOPE {
            return false;
        }
        let (parameters, head) = split_template(head);
        let (outside, mut typedef) = (self.scope.clone(), Vec::new());
        if let Some(at) = find(head, "namespace") {
            let is_name = |pair: &&[Lexeme<'_>]| {
                matches!(pair[0].text, "namespace" | "::") && is_word(pair[1].text)
            };
            let names = head[at..].windows(2).filter(is_name);
            names.for_each(|pair| self.enter(pair[1].text));
        } else if let Some((key, names, is_specialised)) = class_head(head) {
            if find(&head[..key], "typedef").is_some() {
                typedef = [
                    &[Lexeme { start: 0, text: "typedef" }, head[key]],
                    &names[names.len().saturating_sub(1)..],
                ]
                .concat();
            }
            for name in names {
                self.add(name.text, Meaning::Class);
                self.enter(name.text);
            }
            for (at, name) in parameters.iter().enumerate().filter(|_| !is_specialised) {
                self.add(name, Meaning::Parameter(at));
            }
        } else if !matches!(head, [.., word, language] if word.text == "extern" && language.text.starts_with('"'))
        {
            return false;
        }
        self.open.push((outside, typedef));
        true
    }

    fn close(&mut self) -> Vec<Lexeme<'a>> {
        let (outside, typedef) = self.open.pop().unwrap_or_default();
        self.scope = outside;
        typedef
    }

    fn statement(&mut self, whole: &[Lexeme<'a>], is_wanted: &impl Fn(&str) -> bool) {
        let (parameters, statement) = split_template(whole);
        let alias = find(statement, "using").or_else(|| find(statement, "namespace"));
        if let Some(at) = find(statement, "typedef") {
            self.typedef(&statement[at + 1..]);
        } else if let Some(at) = alias {
            if let (Some(name), Some(equals)) = (statement.get(at + 1), find(statement, "=")) {
                let target = spell(&statement[equals + 1..]);
                self.add(name.text, Meaning::Alias { target, parameters });
            }
        } else if let [key, name] = statement
            && CLASS_KEYS.contains(&key.text)
        {
            self.add(name.text, Meaning::Class);
        } else if let Some((name, value)) = number(statement) {
            self.add(name, Meaning::Alias { target: spell(value), parameters: Vec::new() });
        } else if find(statement, "friend").is_none() {
            let is_name = |pair: &&[Lexeme<'_>]| {
                (pair[1].text == "(" || pair[0].text == "operator") && is_wanted(pair[0].text)
            };
            if let Some(pair) = statement.windows(2).find(is_name) {
                self.add(pair[0].text, Meaning::Function(spell(whole)));
            }
        }
    }

    /// What follows the keyword: a type, and one or more declarators.
    fn typedef(&mut self, rest: &[Lexeme<'a>]) {
        let mut base = String::new();
        for (index, declarator) in split_commas(rest).into_iter().enumerate() {
            let Some(at) = declared_name(declarator) else { return };
            let name = declarator[at].text;
            let mut before = &declarator[..at];
            if index == 0 {
                let is_mark = |&at: &usize| matches!(before[at].text, "*" | "&" | "(");
                let end = top_level(before).find(is_mark).unwrap_or(at);
                (base, before) = (spell(&before[..end]), &before[end..]);
                // A class without a name is known to the linker by its first typedef.
                if CLASS_KEYS.contains(&&*base) {
                    base = name.to_owned();
                }
            }
            let target = format!("{base} {} {}", spell(before), spell(&declarator[at + 1..]));
            let target = target.trim().to_owned();
            if target.split(' ').filter(|word| !CLASS_KEYS.contains(word)).eq([name]) {
                self.add(name, Meaning::Class);
            } else {
                self.add(name, Meaning::Alias { target, parameters: Vec::new() });
            }
        }
    }
}

/// The name and the value in `constexpr int kSize = 4`, which a template's argument may name.
fn number<'l, 'a>(statement: &'l [Lexeme<'a>]) -> Option<(&'a str, &'l [Lexeme<'a>])> {
    let (head, value) = statement.split_at(find(statement, "=")?);
    let name = head.last()?.text;
    let is_constant = find(head, "constexpr").or(find(head, "const")).is_some();
    let is_number = value.get(1)?.text.starts_with(|c: char| c.is_ascii_digit());
    (is_constant && is_number && is_word(name) && find(head, "(").is_none())
        .then_some((name, &value[1..]))
}

fn is_access(word: &str) -> bool {
    matches!(word, "public" | "protected" | "private" | "slots" | "signals" | "Q_SLOTS")
}

/// The index after the brace that closes the one before `at`.
fn after_block(code: &[Lexeme<'_>], at: usize) -> usize {
    let mut depth = 1;
    let closes = |own: &Lexeme<'_>| {
        depth += i32::from(own.text == "{") - i32::from(own.text == "}");
        depth == 0
    };
    code[at..].iter().position(closes).map_or(code.len(), |length| at + length + 1)
}

/// The indexes of the lexemes that are in no brackets; an opening bracket is one.
fn top_level(lexemes: &[Lexeme<'_>]) -> impl Iterator<Item = usize> {
    let mut depth = 0_usize;
    (0..lexemes.len()).filter(move |&at| {
        let is_outside = depth == 0;
        match lexemes[at].text {
            "(" | "[" | "<" => depth += 1,
            ")" | "]" | ">" => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_outside
    })
}

fn find(lexemes: &[Lexeme<'_>], text: &str) -> Option<usize> {
    top_level(lexemes).find(|&at| lexemes[at].text == text)
}

fn split_commas<'l, 'a>(lexemes: &'l [Lexeme<'a>]) -> Vec<&'l [Lexeme<'a>]> {
    let commas = top_level(lexemes).filter(|&at| lexemes[at].text == ",");
    let mut start = 0;
    let part = |end: usize| &lexemes[std::mem::replace(&mut start, end + 1)..end];
    commas.chain([lexemes.len()]).map(part).collect()
}

/// The names that `template <…>` declares, and what follows it.
fn split_template<'l, 'a>(statement: &'l [Lexeme<'a>]) -> (Vec<String>, &'l [Lexeme<'a>]) {
    let list = find(statement, "template").map_or(&[][..], |at| &statement[at + 1..]);
    let Some(end) = top_level(list).nth(1).filter(|_| list[0].text == "<") else {
        return (Vec::new(), statement);
    };
    let name = |parameter: &[Lexeme<'_>]| {
        let declaration = &parameter[..find(parameter, "=").unwrap_or(parameter.len())];
        declaration.last().map_or(String::new(), |name| name.text.to_owned())
    };
    (split_commas(&list[1..end - 1]).into_iter().map(name).collect(), &list[end..])
}

/// Where its keyword is, its qualified name, and whether arguments follow that. `None` for a
/// function that returns a `struct`, or a variable that is one.
fn class_head<'a>(head: &[Lexeme<'a>]) -> Option<(usize, Vec<Lexeme<'a>>, bool)> {
    let key = top_level(head).find(|&at| CLASS_KEYS.contains(&head[at].text))?;
    let rest = &head[key + 1..];
    let rest = &rest[..find(rest, ":").unwrap_or(rest.len())];
    let (mut names, mut is_specialised) = (Vec::new(), false);
    for at in top_level(rest) {
        let before = at.checked_sub(1).map_or("", |at| rest[at].text);
        match rest[at].text {
            "(" if looks_like_macro(before) || before == "alignas" => drop(names.pop()),
            "(" | "=" | "*" => return None,
            "<" => is_specialised = true,
            "final" | "class" | "struct" => {}
            word if word.ends_with("FINAL") => {}
            word if is_word(word) => {
                if before != "::" {
                    names.clear();
                }
                names.push(rest[at]);
            }
            _ => {}
        }
    }
    Some((key, names, is_specialised))
}

/// The index of the name in `char *name[4]`, `int name(long)` or `void (*name)(int)`.
fn declared_name(declarator: &[Lexeme<'_>]) -> Option<usize> {
    let outer: Vec<usize> = top_level(declarator).collect();
    let text = |at: usize| declarator[at].text;
    let is_nested = |pair: &&[usize]| text(pair[0]) == "(" && matches!(text(pair[1]), "(" | "[");
    if let Some(&[open, next]) = outer.windows(2).find(is_nested) {
        return (open..next).rfind(|&at| is_word(text(at)));
    }
    let before_attribute = outer.into_iter().take_while(|&at| text(at) != "__attribute__");
    before_attribute.filter(|&at| is_word(text(at))).last()
}

/// With a space wherever the source has a gap, so `<<` and `...` stay whole.
fn spell(lexemes: &[Lexeme<'_>]) -> String {
    let (mut text, mut end) = (String::new(), 0);
    for lexeme in lexemes {
        if lexeme.start != end && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(lexeme.text);
        end = lexeme.start + lexeme.text.len();
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use crate::symbol::{Candidate, Declarations, Pattern};
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(2000))]

        #[test]
        fn no_header_keeps_a_function_from_its_own_name(
            pieces in prop::collection::vec(prop::sample::select(vec![
                "typedef", "using", "namespace", "struct", "template", "operator", "public", "const",
                "A", "B", "API", "f", "int", "::", ":", "<", ">", "(", ")", "[", "]", "{", "}", "*",
                ",", ";", "=", "\n#if 0\n", "\n#else\n", "\n#endif\n", "\n#define", "\n", "é", "\"",
                "typedef A B;", "typedef B* A;", "using A = A::A;", "void f(B);", "void f(A);",
            ]), 0..30)
        ) {
            let found = super::declarations(&pieces.join(" "), |_| true);
            let mut pattern = Pattern::parse("f(A)").unwrap();
            pattern.set_declarations(&Declarations::new(&[], vec![found]).into());
            prop_assert!(pattern.fit(&Candidate::new("_Z1f1A")).is_some());
            prop_assert!(pattern.fit(&Candidate::new("_Z1fd")).is_none());
        }
    }
}
