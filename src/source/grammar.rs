//! A language's table, indexed by the grammar's own numbers so that the walk compares no text.

use std::sync::OnceLock;

use foldhash::HashMap;
use tree_sitter::Node;

use super::language::Language;
use super::languages::LANGUAGES;

/// What the table says of a kind of node, or of a child in a field.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub name: &'static str,
    pub is_block: bool,
    pub is_statement: bool,
    pub is_body: bool,
    pub is_function: bool,
    pub is_lambda: bool,
    pub is_inert: bool,
    pub is_constant: bool,
    pub is_variable: bool,
    pub is_call: bool,
    pub is_conditional: bool,
    pub is_group: bool,
    pub is_tuple: bool,
    pub declares: bool,
    pub is_pattern: bool,
    pub is_member: bool,
    pub is_string: bool,
    pub is_comment: bool,
    pub is_name: bool,
    pub is_number: bool,
}

pub struct Grammar {
    pub language: &'static Language,
    pub parser_language: tree_sitter::Language,
    kinds: Vec<Traits>,
    fields: HashMap<(u16, u16), Traits>,
}

impl Grammar {
    pub fn of(language: usize) -> &'static Grammar {
        static GRAMMARS: [OnceLock<Grammar>; LANGUAGES.len()] =
            [const { OnceLock::new() }; LANGUAGES.len()];
        GRAMMARS[language].get_or_init(|| Grammar::new(LANGUAGES[language]))
    }

    fn new(language: &'static Language) -> Grammar {
        let parser_language = (language.grammar)();
        let mut by_name = HashMap::<&str, Traits>::default();
        for (list, set) in lists(language) {
            for name in list.split_whitespace() {
                set(by_name.entry(name).or_default());
            }
        }
        let (mut kinds, mut fields) = (Vec::new(), HashMap::default());
        for id in 0..parser_language.node_kind_count() as u16 {
            // One name for each kind of each grammar, for the life of the process.
            let name: &'static str =
                parser_language.node_kind_for_id(id).unwrap_or("").to_owned().leak();
            if !parser_language.node_kind_is_named(id) {
                kinds.push(Traits { name, ..Traits::default() });
                continue;
            }
            kinds.push(with_conventions(name, by_name.get(name).copied().unwrap_or_default()));
            let own = by_name.iter().filter_map(|(key, traits)| {
                Some((key.strip_prefix(name)?.strip_prefix('.')?, *traits))
            });
            let declarator = name
                .ends_with("_declarator")
                .then_some(("declarator", Traits { is_pattern: true, ..Traits::default() }));
            for (field, traits) in own.chain(declarator) {
                if let Some(field) = parser_language.field_id_for_name(field) {
                    fields.insert((id, field.get()), traits);
                }
            }
        }
        Grammar { language, parser_language, kinds, fields }
    }

    pub fn kind(&self, node: Node<'_>) -> &Traits {
        static ERROR: std::sync::LazyLock<Traits> =
            std::sync::LazyLock::new(|| Traits { name: "ERROR", ..Traits::default() });
        self.kinds.get(usize::from(node.kind_id())).unwrap_or(&ERROR)
    }

    pub fn field(&self, parent: u16, field: Option<u16>) -> Traits {
        field.and_then(|field| self.fields.get(&(parent, field))).copied().unwrap_or_default()
    }
}

type Setter = fn(&mut Traits);

pub fn lists(language: &Language) -> [(&'static str, Setter); 16] {
    [
        (language.blocks, |kind| kind.is_block = true),
        (language.statements, |kind| kind.is_statement = true),
        (language.bodies, |kind| kind.is_body = true),
        (language.functions, |kind| kind.is_function = true),
        (language.lambdas, |kind| kind.is_lambda = true),
        (language.inert, |kind| kind.is_inert = true),
        (language.constants, |kind| kind.is_constant = true),
        (language.variables, |kind| kind.is_variable = true),
        (language.calls, |kind| kind.is_call = true),
        (language.conditionals, |kind| kind.is_conditional = true),
        (language.groups, |kind| kind.is_group = true),
        (language.tuples, |kind| kind.is_tuple = true),
        (language.declares, |kind| kind.declares = true),
        (language.patterns, |kind| kind.is_pattern = true),
        (language.members, |kind| kind.is_member = true),
        (language.strings, |kind| kind.is_string = true),
    ]
}

/// What all the grammars name alike.
fn with_conventions(name: &'static str, mut traits: Traits) -> Traits {
    traits.name = name;
    traits.is_statement |=
        name.ends_with("_statement") && !traits.is_block && name != "init_statement";
    traits.is_comment = name.ends_with("comment") || name == "line_continuation";
    traits.is_name = name.ends_with("identifier")
        || matches!(name, "shorthand_property_identifier_pattern" | "implicit_parameter");
    traits.is_member = name.contains("field_identifier") || name.contains("property_identifier");
    traits.is_number = matches!(
        name,
        "number" | "integer" | "float" | "number_literal" | "int_literal" | "float_literal"
    );
    traits
}
