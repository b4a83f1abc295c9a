//! What the walk needs to know of a language. Each list holds node kinds between spaces, and
//! `kind.field` stands for the child in that field.

pub struct Language {
    pub family: Family,
    pub extensions: &'static str,
    pub grammar: fn() -> tree_sitter::Language,
    /// Their named children are units, and their punctuation means nothing.
    pub blocks: &'static str,
    /// Units wherever they stand, besides every `…_statement`.
    pub statements: &'static str,
    /// Children that are units even without braces.
    pub bodies: &'static str,
    pub functions: &'static str,
    pub lambdas: &'static str,
    /// Imports, types and directives.
    pub inert: &'static str,
    /// Never statements, whatever they call.
    pub constants: &'static str,
    /// Statements only with an initialiser.
    pub variables: &'static str,
    pub calls: &'static str,
    /// Blocks that the compiler may leave out.
    pub conditionals: &'static str,
    /// Their parentheses only group.
    pub groups: &'static str,
    /// Here a lone element's trailing comma has a meaning.
    pub tuples: &'static str,
    /// Children that declare a name.
    pub declares: &'static str,
    /// Kinds and children that pass a declaration on, besides every `…_declarator.declarator`.
    pub patterns: &'static str,
    /// Children that are a member's name, besides every `field_identifier` and `property_identifier`.
    pub members: &'static str,
    /// Literals that are one token, unless they hold an interpolation.
    pub strings: &'static str,
    /// Words of a function's header that say only who may call it.
    pub visibility: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    C,
    Rust,
    Go,
    Python,
    JavaScript,
    TypeScript,
    Java,
    CSharp,
}

impl Family {
    pub fn is_script(self) -> bool {
        matches!(self, Family::JavaScript | Family::TypeScript)
    }
}
