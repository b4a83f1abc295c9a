//! Rust.

use crate::source::language::{Family, Language};

pub const RUST: Language = Language {
    family: Family::Rust,
    extensions: "rs",
    grammar: || tree_sitter_rust::LANGUAGE.into(),
    blocks: "source_file block declaration_list match_block",
    statements: "else_clause",
    bodies: "match_arm.value closure_expression.body",
    functions: "function_item",
    lambdas: "closure_expression",
    inert: "use_declaration extern_crate_declaration mod_item impl_item trait_item struct_item enum_item union_item \
        type_item associated_type function_signature_item foreign_mod_item attribute_item inner_attribute_item",
    constants: "const_item static_item macro_definition",
    variables: "let_declaration",
    calls: "",
    conditionals: "",
    groups: "parenthesized_expression",
    tuples: "tuple_expression tuple_pattern tuple_type token_tree",
    declares: "function_item.name function_signature_item.name struct_item.name enum_item.name trait_item.name \
        type_item.name const_item.name static_item.name mod_item.name enum_variant.name field_declaration.name \
        macro_definition.name let_declaration.pattern parameter.pattern for_expression.pattern let_condition.pattern \
        match_arm.pattern closure_parameters type_parameter.name",
    patterns: "tuple_pattern tuple_struct_pattern mut_pattern ref_pattern reference_pattern slice_pattern \
        match_pattern or_pattern captured_pattern struct_pattern field_pattern.pattern",
    members: "",
    strings: "string_literal raw_string_literal",
    visibility: "pub",
};
