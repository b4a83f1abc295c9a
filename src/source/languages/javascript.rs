//! JavaScript with JSX, TypeScript, and TSX.

use crate::source::language::{Family, Language};

pub const JAVASCRIPT: Language = Language {
    family: Family::JavaScript,
    extensions: "js mjs cjs jsx",
    grammar: || tree_sitter_javascript::LANGUAGE.into(),
    blocks: "program statement_block class_body switch_body export_statement",
    statements: "else_clause catch_clause finally_clause lexical_declaration variable_declaration class_declaration",
    bodies: "arrow_function.body",
    functions: "function_declaration generator_function_declaration method_definition class_static_block",
    lambdas: "arrow_function function_expression generator_function",
    inert: "import_statement export_clause namespace_export hash_bang_line",
    constants: "class_declaration decorator",
    variables: "lexical_declaration variable_declaration",
    calls: "call_expression new_expression",
    conditionals: "",
    groups: "parenthesized_expression",
    tuples: "",
    declares: "function_declaration.name generator_function_declaration.name function_expression.name \
        class_declaration.name method_definition.name variable_declarator.name formal_parameters \
        arrow_function.parameter catch_clause.parameter for_in_statement.left field_definition.property",
    patterns: "array_pattern object_pattern pair_pattern.value rest_pattern assignment_pattern.left",
    members: "",
    strings: "string",
    visibility: "",
};

pub const TYPESCRIPT: Language = Language {
    family: Family::TypeScript,
    extensions: "ts mts cts",
    grammar: || tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
    inert: "import_statement export_clause namespace_export hash_bang_line import_alias interface_declaration \
        type_alias_declaration ambient_declaration function_signature method_signature abstract_method_signature \
        index_signature",
    constants: "class_declaration abstract_class_declaration enum_declaration decorator",
    groups: "parenthesized_expression parenthesized_type",
    declares: "function_declaration.name generator_function_declaration.name function_expression.name \
        class_declaration.name method_definition.name variable_declarator.name formal_parameters \
        arrow_function.parameter catch_clause.parameter for_in_statement.left public_field_definition.name \
        abstract_class_declaration.name interface_declaration.name type_alias_declaration.name enum_declaration.name \
        property_signature.name method_signature.name type_parameter.name",
    patterns: "array_pattern object_pattern pair_pattern.value rest_pattern assignment_pattern.left \
        required_parameter.pattern optional_parameter.pattern",
    visibility: "public protected private",
    ..JAVASCRIPT
};

pub const TSX: Language = Language {
    extensions: "tsx",
    grammar: || tree_sitter_typescript::LANGUAGE_TSX.into(),
    ..TYPESCRIPT
};
