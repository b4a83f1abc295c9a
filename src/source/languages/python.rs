//! Python.

use crate::source::language::{Family, Language};

pub const PYTHON: Language = Language {
    family: Family::Python,
    extensions: "py pyi pyw",
    grammar: || tree_sitter_python::LANGUAGE.into(),
    blocks: "module block decorated_definition",
    statements: "elif_clause else_clause except_clause finally_clause case_clause",
    bodies: "",
    functions: "function_definition",
    lambdas: "",
    inert: "import_statement import_from_statement future_import_statement type_alias_statement",
    constants: "class_definition decorator pass_statement global_statement nonlocal_statement",
    variables: "",
    calls: "call",
    conditionals: "",
    groups: "parenthesized_expression tuple tuple_pattern with_clause",
    tuples: "tuple tuple_pattern expression_list pattern_list subscript",
    declares: "function_definition.name class_definition.name parameters lambda_parameters assignment.left \
        for_statement.left for_in_clause.left as_pattern.alias named_expression.name",
    patterns: "pattern_list tuple_pattern list_pattern list_splat_pattern dictionary_splat_pattern typed_parameter \
        default_parameter.name typed_default_parameter.name as_pattern_target",
    members: "attribute.attribute keyword_argument.name",
    strings: "string",
    visibility: "",
};
