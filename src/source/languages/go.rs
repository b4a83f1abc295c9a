//! Go.

use crate::source::language::{Family, Language};

pub const GO: Language = Language {
    family: Family::Go,
    extensions: "go",
    grammar: || tree_sitter_go::LANGUAGE.into(),
    blocks: "source_file block statement_list",
    statements: "expression_case default_case type_case communication_case",
    bodies: "",
    functions: "function_declaration method_declaration",
    lambdas: "func_literal",
    inert: "package_clause import_declaration type_declaration",
    constants: "const_declaration",
    variables: "var_declaration",
    calls: "call_expression",
    conditionals: "",
    groups: "parenthesized_expression",
    tuples: "",
    declares: "function_declaration.name method_declaration.name parameter_declaration.name \
        variadic_parameter_declaration.name short_var_declaration.left range_clause.left var_spec.name const_spec.name \
        type_spec.name field_declaration.name method_elem.name type_switch_statement.alias",
    patterns: "expression_list",
    members: "",
    strings: "interpreted_string_literal raw_string_literal",
    visibility: "",
};
