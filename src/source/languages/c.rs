//! C and C++. A `.h` may be either, and C++'s grammar reads nearly all of C.

use crate::source::language::{Family, Language};

pub const C: Language = Language {
    family: Family::C,
    extensions: "c",
    grammar: || tree_sitter_c::LANGUAGE.into(),
    blocks: "translation_unit compound_statement declaration_list field_declaration_list",
    statements: "declaration else_clause function_definition type_definition field_declaration preproc_def \
        preproc_function_def preproc_call preproc_include",
    bodies: "",
    functions: "function_definition",
    lambdas: "",
    inert: "preproc_include preproc_call type_definition struct_specifier union_specifier enum_specifier linkage_specification",
    constants: "preproc_def preproc_function_def",
    variables: "declaration",
    calls: "call_expression",
    conditionals: "preproc_if preproc_ifdef preproc_elif preproc_elifdef preproc_else",
    groups: "parenthesized_expression",
    tuples: "",
    declares: "declaration.declarator function_definition.declarator parameter_declaration.declarator \
        field_declaration.declarator type_definition.declarator struct_specifier.name enum_specifier.name \
        enumerator.name preproc_def.name preproc_function_def.name",
    patterns: "parenthesized_declarator",
    members: "",
    strings: "string_literal char_literal",
    visibility: "static inline extern",
};

pub const CPP: Language = Language {
    extensions: "cc cpp cxx c++ C CPP h H hh hpp hxx h++ inl ipp tpp tcc cppm ixx",
    grammar: || tree_sitter_cpp::LANGUAGE.into(),
    statements: "declaration else_clause function_definition type_definition field_declaration preproc_def \
        preproc_function_def preproc_call preproc_include catch_clause for_range_loop field_initializer_list \
        template_declaration namespace_definition using_declaration alias_declaration static_assert_declaration",
    lambdas: "lambda_expression",
    inert: "preproc_include preproc_call type_definition struct_specifier union_specifier enum_specifier \
        linkage_specification class_specifier namespace_definition using_declaration alias_declaration \
        namespace_alias_definition static_assert_declaration access_specifier concept_definition",
    constants: "preproc_def preproc_function_def template_declaration template_instantiation friend_declaration",
    calls: "call_expression new_expression",
    declares: "declaration.declarator function_definition.declarator parameter_declaration.declarator \
        field_declaration.declarator type_definition.declarator struct_specifier.name enum_specifier.name \
        enumerator.name preproc_def.name preproc_function_def.name class_specifier.name alias_declaration.name \
        optional_parameter_declaration.declarator for_range_loop.declarator namespace_definition.name \
        template_parameter_list",
    patterns: "parenthesized_declarator reference_declarator structured_binding_declarator qualified_identifier.name \
        type_parameter_declaration variadic_declarator",
    strings: "string_literal char_literal raw_string_literal",
    ..C
};
