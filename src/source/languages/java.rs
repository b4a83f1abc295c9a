//! Java.

use crate::source::language::{Family, Language};

pub const JAVA: Language = Language {
    family: Family::Java,
    extensions: "java",
    grammar: || tree_sitter_java::LANGUAGE.into(),
    blocks: "program block constructor_body class_body interface_body enum_body enum_body_declarations switch_block",
    statements: "local_variable_declaration catch_clause finally_clause",
    bodies: "lambda_expression.body if_statement.consequence if_statement.alternative for_statement.body \
        enhanced_for_statement.body while_statement.body",
    functions: "method_declaration constructor_declaration compact_constructor_declaration static_initializer",
    lambdas: "lambda_expression",
    inert: "package_declaration import_declaration module_declaration annotation_type_declaration interface_declaration",
    constants: "class_declaration enum_declaration record_declaration enum_constant",
    variables: "local_variable_declaration",
    calls: "method_invocation object_creation_expression",
    conditionals: "",
    groups: "parenthesized_expression",
    tuples: "",
    declares: "method_declaration.name class_declaration.name interface_declaration.name enum_declaration.name \
        record_declaration.name enum_constant.name variable_declarator.name formal_parameter.name \
        catch_formal_parameter.name enhanced_for_statement.name resource.name inferred_parameters \
        lambda_expression.parameters instanceof_expression.name",
    patterns: "",
    members: "field_access.field method_invocation.name method_declaration.name",
    strings: "string_literal",
    visibility: "public protected private",
};
