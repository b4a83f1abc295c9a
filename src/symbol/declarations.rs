//! What a project declares and its symbols don't record: typedefs, and overloads that no report has.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::decoration::without_macros;
use super::name::{Component, Type};
use super::parse::{Parsed, parse_name};
use super::token::tokenize;
use super::typedef::{Typedef, is_identifier};

/// One thing that a source file declares.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Declaration {
    /// The namespaces and classes around it.
    pub scope: Arc<[String]>,
    pub name: String,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meaning {
    /// A typedef, a `using`, a macro or a constant, with its template's parameters.
    Alias {
        target: String,
        parameters: Vec<String>,
    },
    Class,
    /// The template parameter in this position of the class around it.
    Parameter(usize),
    /// Its declaration as written.
    Function(String),
}

#[derive(Debug, Default)]
pub struct Declarations {
    /// The policy's, which come before all others.
    typedefs: Vec<Typedef>,
    types: HashMap<String, Vec<Declaration>>,
    /// By their innermost scope and their name.
    functions: HashMap<(String, String), Vec<Overloads>>,
}

/// The functions of one name that one file declares in one scope, and so are all different.
#[derive(Debug)]
pub(super) struct Overloads {
    file: usize,
    scope: Vec<String>,
    /// `Cart::add`, which may spell the parameters otherwise than the class does.
    is_qualified: bool,
    pub members: Vec<Parsed>,
}

/// What a type's name may refer to.
pub(super) struct Lookup<'a> {
    pub found: Vec<&'a Declaration>,
    /// False if they are only namesakes, which a base class or a `using` may have brought in.
    pub is_in_scope: bool,
}

impl Declarations {
    pub fn new(typedefs: &[Typedef], files: Vec<Vec<Declaration>>) -> Declarations {
        let mut all = Declarations { typedefs: typedefs.to_vec(), ..Declarations::default() };
        let macros = namespace_macros(&files);
        for (file, declarations) in files.into_iter().enumerate() {
            for mut declaration in declarations {
                if declaration.scope.iter().any(|name| macros.contains_key(name)) {
                    let expanded =
                        declaration.scope.iter().map(|name| macros.get(name).unwrap_or(name));
                    declaration.scope =
                        expanded.flat_map(|own| own.split("::")).map(str::to_owned).collect();
                }
                if let Meaning::Function(text) = &declaration.meaning {
                    all.add_function(file, declaration.scope.to_vec(), text);
                } else {
                    all.types.entry(declaration.name.clone()).or_default().push(declaration);
                }
            }
        }
        for namesakes in all.types.values_mut() {
            namesakes.sort();
            namesakes.dedup();
        }
        all
    }

    fn add_function(&mut self, file: usize, mut scope: Vec<String>, text: &str) {
        let Ok(tokens) = tokenize(text) else { return };
        let Some(mut parsed) = parse_name(&without_macros(tokens), false) else { return };
        let qualifiers = parsed.name.path.len() - 1;
        scope.extend(parsed.name.path.drain(..qualifiers).map(|part| part.name));
        parsed.name.global = false;
        let key = (scope.last().cloned().unwrap_or_default(), parsed.name.path[0].name.clone());
        let sets = self.functions.entry(key).or_default();
        let is_qualified = qualifiers > 0;
        let mut of_file = sets.iter_mut().rev().take_while(|set| set.file == file);
        match of_file.find(|set| set.scope == scope && set.is_qualified == is_qualified) {
            Some(set) => set.members.push(parsed),
            None => sets.push(Overloads { file, scope, is_qualified, members: vec![parsed] }),
        }
    }

    pub(super) fn overloads(&self, scope: &[&str], name: &str) -> Vec<&Overloads> {
        let key = (scope.last().copied().unwrap_or("").to_owned(), name.to_owned());
        let sets = self.functions.get(&key).into_iter().flatten();
        sets.filter(|set| encloses(&set.scope, scope)).collect()
    }

    /// The entry of `types` for a name that is written in `scope`.
    pub(super) fn typedef(&self, path: &[Component], scope: &[&str]) -> Option<&Typedef> {
        let applies = |typedef: &&Typedef| {
            let shared = typedef.path.len().min(path.len());
            let (outer, own) = typedef.path.split_at(typedef.path.len() - shared);
            is_spelt(own, &path[path.len() - shared..]) && encloses(outer, scope)
        };
        self.typedefs.iter().filter(applies).max_by_key(|typedef| typedef.path.len())
    }

    /// As the compiler looks a name up: the innermost scope that has it wins.
    pub(super) fn look_up(&self, path: &[Component], scope: &[&str]) -> Lookup<'_> {
        let (own, qualifiers) = path.split_last().expect("a name has a component");
        let namesakes = self.types.get(&own.name).map_or(&[][..], Vec::as_slice);
        let mut qualified = Vec::new();
        for declaration in namesakes {
            if let Some(outer) = declaration.scope.len().checked_sub(qualifiers.len())
                && is_spelt(&declaration.scope[outer..], qualifiers)
            {
                let depth = encloses(&declaration.scope[..outer], scope).then_some(outer);
                qualified.push((depth, declaration));
            }
        }
        let innermost = qualified.iter().filter_map(|(depth, _)| *depth).max();
        qualified.retain(|(depth, _)| *depth == innermost);
        let mut found: Vec<_> = qualified.into_iter().map(|(_, declaration)| declaration).collect();
        // `Derived::Index` may be its base class's.
        if found.is_empty() && qualifiers.last().is_some_and(|owner| self.is_class(&owner.name)) {
            found.extend(namesakes);
        }
        Lookup { found, is_in_scope: innermost.is_some() }
    }

    /// The template parameters of a class, in order; those that `user` doesn't name are left empty.
    pub(super) fn parameters_of(&self, class: &[String], user: &Type) -> Vec<String> {
        let mut parameters = Vec::new();
        let text = user.to_string();
        for own in words(&text).filter_map(|word| self.types.get(word)).flatten() {
            if let (Meaning::Parameter(at), true) = (&own.meaning, *own.scope == *class) {
                parameters.resize(parameters.len().max(at + 1), String::new());
                parameters[*at].clone_from(&own.name);
            }
        }
        parameters
    }

    fn is_class(&self, name: &str) -> bool {
        self.types.get(name).into_iter().flatten().any(|own| own.meaning == Meaning::Class)
    }

    /// The words of `text`, and of all that those may stand for.
    pub(super) fn words_behind(&self, text: &str) -> HashSet<String> {
        let (mut seen, mut texts) = (HashSet::default(), vec![text.to_owned()]);
        while let Some(text) = texts.pop() {
            for word in words(&text) {
                if !seen.insert(word.to_owned()) {
                    continue;
                }
                let typedefs = self.typedefs.iter().filter(|typedef| typedef.own_name() == word);
                texts.extend(typedefs.map(|typedef| typedef.target.to_string()));
                for declaration in self.types.get(word).into_iter().flatten() {
                    if let Meaning::Alias { target, .. } = &declaration.meaning {
                        texts.push(target.clone());
                    }
                }
            }
        }
        seen
    }
}

/// What `LIB_NAMESPACE` in `namespace LIB_NAMESPACE {` is defined as.
fn namespace_macros(files: &[Vec<Declaration>]) -> HashMap<String, String> {
    let definition = |own: &Declaration| {
        let Meaning::Alias { target, .. } = &own.meaning else { return None };
        let is_macro = own.scope.is_empty() && !own.name.contains(char::is_lowercase);
        let is_name = target.split("::").all(is_identifier);
        (is_macro && is_name).then(|| (own.name.clone(), target.clone()))
    };
    files.iter().flatten().filter_map(definition).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
}

fn is_spelt(names: &[String], path: &[Component]) -> bool {
    names.iter().eq(path.iter().map(|part| &part.name))
}

/// A symbol also has the namespaces that a macro opened, which reading the source doesn't show.
fn encloses(outer: &[String], scope: &[&str]) -> bool {
    let mut scope = scope.iter();
    outer.iter().all(|name| scope.any(|own| own == name))
}
