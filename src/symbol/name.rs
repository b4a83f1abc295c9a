//! The tree that symbols and patterns are parsed into.

/// A function's name, free of the spellings that don't tell functions apart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    /// Outermost scope first; the last component is the function. Never empty.
    pub(super) path: Vec<Component>,
    /// Written with a leading `::`.
    pub(super) global: bool,
    pub(super) trait_impl: Option<TraitImpl>,
    /// How to show a name that isn't C++, whose own syntax is the readable one.
    pub(super) written: Option<String>,
}

/// Rust's `<T as Trait>::f`, whose path is `T::f`.
#[derive(Clone, Debug, PartialEq)]
pub struct TraitImpl {
    pub path: Vec<Component>,
    /// Where in the name's path `T` ends.
    pub type_end: usize,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Component {
    pub name: String,
    pub arguments: Option<Vec<Type>>,
    /// Present on the function itself, on a function that encloses it, and on a lambda.
    pub signature: Option<Signature>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Signature {
    pub parameters: Vec<Type>,
    pub qualifiers: Qualifiers,
    /// `&`, `&&` or empty.
    pub reference: &'static str,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Qualifiers {
    pub constant: bool,
    pub volatile: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub qualifiers: Qualifiers,
    pub base: Base,
    pub declarator: Vec<Declarator>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Base {
    Named(Vec<Component>),
    /// A built-in type, a constant, or an expression, in one canonical spelling.
    Text(String),
}

/// What follows a type's base, in written order.
#[derive(Clone, Debug, PartialEq)]
pub enum Declarator {
    /// `*`, `&`, `&&`, `const`, `volatile` or `...`.
    Mark(&'static str),
    MemberOf(Vec<Component>),
    Array(String),
    Nested(Vec<Declarator>),
    Call(Signature),
}

impl Component {
    pub fn plain(name: impl Into<String>) -> Self {
        Component { name: name.into(), ..Component::default() }
    }

    fn is_closure(&self) -> bool {
        self.name.starts_with(['{', '$']) && !self.name.starts_with("{unnamed")
    }
}

impl Type {
    pub fn text(text: impl Into<String>) -> Self {
        Type::of(Base::Text(text.into()))
    }

    pub fn of(base: Base) -> Self {
        Type { qualifiers: Qualifiers::default(), base, declarator: Vec::new() }
    }
}

impl Name {
    /// Lambdas are left out: many may share a name.
    pub fn is_same_definition(&self, other: &Name) -> bool {
        self.path == other.path && !self.is_local()
    }

    pub fn is_cpp(&self) -> bool {
        self.written.is_none()
    }

    /// Outside C++: whether its scope is written as a type, and not as a package.
    pub(super) fn looks_like_method(&self) -> bool {
        self.scope().last().is_some_and(|owner| owner.starts_with(char::is_uppercase))
            || self.written.as_ref().is_some_and(|written| written.contains(")."))
    }

    pub(super) fn signature(&self) -> Option<&Signature> {
        self.path.last()?.signature.as_ref()
    }

    /// The names of the scopes around it, outermost first.
    pub(super) fn scope(&self) -> Vec<&str> {
        self.components().take(self.path.len() - 1).collect()
    }

    /// Whether the function itself, and not only its class, has template arguments.
    pub(super) fn is_instance(&self) -> bool {
        self.path.last().is_some_and(|own| own.arguments.is_some())
    }

    /// The qualified name that all instances and variants of one definition share.
    pub fn bare(&self) -> String {
        let (scope, own) = match &self.trait_impl {
            Some(TraitImpl { path, type_end }) => (&path[..], &self.path[*type_end..]),
            None => (&[][..], &self.path[..]),
        };
        scope.iter().chain(own).map(|part| &*part.name).collect::<Vec<_>>().join("::")
    }

    /// The names of its scopes and its own, outermost first.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.path.iter().map(|part| &*part.name)
    }

    /// Whether it is defined inside another function: a lambda, a closure, a local class's method.
    pub fn is_local(&self) -> bool {
        let (own, scopes) = self.path.split_last().expect("a name has a component");
        own.is_closure()
            || own.name.starts_with("lambda$")
            || own.name.starts_with("(anonymous")
            || scopes.iter().any(|scope| scope.is_closure() || scope.signature.is_some())
    }

    /// The bare name with every closure spelt alike: compilers name and number them differently.
    pub fn bare_without_closure_numbers(&self) -> String {
        let parts = self.path.iter().map(|part| if part.is_closure() { "{}" } else { &part.name });
        parts.collect::<Vec<_>>().join("::")
    }

    /// Its template arguments and those of its scopes; one instance has one such list.
    pub fn instance(&self) -> Vec<&Type> {
        self.path.iter().flat_map(|part| part.arguments.iter().flatten()).collect()
    }
}
