//! What the C++ standard library spells in more than one way.

use super::name::{Base, Component, Type};

const INLINE_NAMESPACES: [&str; 9] =
    ["__cxx11", "__1", "__2", "__ndk1", "__Cr", "__fs", "_V2", "__debug", "__8"];

/// Templates named `basic_*` whose `char` instance has a typedef without that prefix.
const CHARACTER_TEMPLATES: [&str; 16] = [
    "string",
    "string_view",
    "ios",
    "istream",
    "ostream",
    "iostream",
    "streambuf",
    "ifstream",
    "ofstream",
    "fstream",
    "filebuf",
    "istringstream",
    "ostringstream",
    "stringstream",
    "stringbuf",
    "regex",
];
const CHARACTER_PREFIXES: [(&str, &str); 5] =
    [("char", ""), ("wchar_t", "w"), ("char8_t", "u8"), ("char16_t", "u16"), ("char32_t", "u32")];

/// Drops inline namespaces and defaulted arguments, and spells typedefs as their templates.
pub fn normalise(path: &mut Vec<Component>) {
    if path.first().is_none_or(|first| first.name != "std") {
        return;
    }
    path.retain(|part| !INLINE_NAMESPACES.contains(&&*part.name));
    if let [_, class, members @ ..] = &mut path[..]
        && let Some((template, character)) = template_of(class)
    {
        // The constructor of `std::string` is `basic_string`.
        if let Some(member) = members.first_mut()
            && member.name.trim_start_matches('~') == class.name
        {
            member.name = member.name.replace(&class.name, &template);
        }
        class.name = template;
        class.arguments = Some(vec![Type::text(character)]);
    }
    for part in path {
        while part.arguments.as_ref().is_some_and(|list| ends_with_default(&part.name, list)) {
            part.arguments.as_mut().map(Vec::pop);
        }
    }
}

fn template_of(typedef: &Component) -> Option<(String, &'static str)> {
    if typedef.arguments.is_some() {
        return None;
    }
    CHARACTER_PREFIXES.iter().find_map(|(character, prefix)| {
        let stem = typedef.name.strip_prefix(prefix)?;
        CHARACTER_TEMPLATES.contains(&stem).then(|| (format!("basic_{stem}"), *character))
    })
}

/// `string` for `basic_string<char>`, and so on.
pub fn typedef_of(template: &Component) -> Option<String> {
    let stem = template.name.strip_prefix("basic_").filter(|s| CHARACTER_TEMPLATES.contains(s))?;
    let [argument] = template.arguments.as_deref()? else { return None };
    let (_, prefix) = CHARACTER_PREFIXES.iter().find(|(name, _)| *argument == Type::text(*name))?;
    (prefix.len() < 2 || stem.starts_with("string")).then(|| format!("{prefix}{stem}"))
}

/// What may have been dropped after these arguments.
pub fn default_arguments(given: &[Type]) -> Vec<Type> {
    let Some(first) = given.first() else { return Vec::new() };
    let of_first = |template: &&str| {
        let instance =
            Component { arguments: Some(vec![first.clone()]), ..Component::plain(*template) };
        Type::of(Base::Named(vec![Component::plain("std"), instance]))
    };
    ["allocator", "char_traits", "less", "hash", "equal_to", "default_delete"]
        .iter()
        .map(of_first)
        .collect()
}

fn ends_with_default(template: &str, arguments: &[Type]) -> bool {
    let [first, .., last] = arguments else { return false };
    let is_map = template.ends_with("map");
    let is_container = is_map || template.ends_with("set") || template == "priority_queue";
    if is_map && arguments.len() == 2 || !last.declarator.is_empty() {
        return false;
    }
    let path = match &last.base {
        Base::Named(path) => path,
        Base::Text(text) => return template == "span" && text == &u64::MAX.to_string(),
    };
    let [scope, default] = &path[..] else { return false };
    let own = default.arguments.as_deref().unwrap_or_default();
    let of_first = own.len() == 1 && own[0] == *first;
    scope.name == "std"
        && match &*default.name {
            "allocator" => {
                is_container
                    || template.starts_with("basic_")
                    || matches!(template, "vector" | "deque" | "list" | "forward_list")
            }
            "char_traits" | "regex_traits" => of_first,
            "less" | "hash" | "equal_to" => is_container && of_first,
            "default_delete" => template == "unique_ptr" && of_first,
            "deque" => matches!(template, "stack" | "queue") && of_first,
            "vector" => template == "priority_queue" && of_first,
            "ratio" => template == "duration" && own.iter().all(|n| *n == Type::text("1")),
            _ => false,
        }
}
