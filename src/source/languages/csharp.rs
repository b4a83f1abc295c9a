//! C#.

use crate::source::language::{Family, Language};

pub const CSHARP: Language = Language {
    family: Family::CSharp,
    extensions: "cs",
    grammar: || tree_sitter_c_sharp::LANGUAGE.into(),
    blocks: "compilation_unit block declaration_list switch_body accessor_list global_statement",
    statements: "catch_clause finally_clause arrow_expression_clause switch_expression_arm class_declaration \
        field_declaration property_declaration using_directive",
    bodies: "lambda_expression.body",
    functions: "method_declaration constructor_declaration destructor_declaration operator_declaration \
        conversion_operator_declaration local_function_statement accessor_declaration",
    lambdas: "lambda_expression anonymous_method_expression",
    inert: "using_directive namespace_declaration file_scoped_namespace_declaration interface_declaration \
        enum_declaration delegate_declaration global_attribute",
    constants: "class_declaration struct_declaration record_declaration",
    variables: "local_declaration_statement",
    calls: "invocation_expression object_creation_expression implicit_object_creation_expression",
    conditionals: "",
    groups: "parenthesized_expression",
    tuples: "",
    declares: "method_declaration.name local_function_statement.name class_declaration.name struct_declaration.name \
        record_declaration.name interface_declaration.name enum_declaration.name enum_member_declaration.name \
        property_declaration.name variable_declarator.name parameter.name foreach_statement.left \
        catch_declaration.name declaration_expression.name declaration_pattern.name lambda_expression.parameters",
    patterns: "parenthesized_variable_designation",
    members: "member_access_expression.name member_binding_expression.name argument.name",
    strings: "string_literal verbatim_string_literal raw_string_literal",
    visibility: "public protected private internal",
};
