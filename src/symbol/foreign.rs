//! Declarations as Go, Python, Rust and JavaScript write them. These languages have no overloads, so
//! all that counts is the name, and whether it is a method's.

use std::sync::LazyLock;

use regex::bytes::Regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It belongs to no type.
    Free,
    /// It takes no `self`, but a report may list it under a type, as a static method.
    Static,
    Method,
    Unknown,
}

#[derive(Debug, PartialEq)]
pub struct Foreign {
    /// With a Go receiver's type, as `Cart.Add`.
    pub name: String,
    pub role: Role,
}

/// Each captures a `name`; some a receiver's `type`, or a `self` parameter.
const FORMS: [(&str, Role); 9] = [
    (r"func\s*\(\s*(?:ID\s+)?\*?(?<type>ID)(?:\[.*?\])?\s*\)\s*(?<name>ID)\s*\(", Role::Method),
    (r"\(\*?(?:ID\.)?(?<type>ID)(?:\[.*?\])?\)\.(?<name>ID)$", Role::Method),
    (r"func\s+(?<name>ID)\s*[(\[]", Role::Free),
    (
        r"(?:@.*?\s)?(?:async\s+)?def\s+(?<name>ID)\s*(?:\[.*?\]\s*)?\(\s*(?<self>(?:self|cls)\s*[,:)])?",
        Role::Static,
    ),
    (
        r#"(?:\#\[.*?\]\s*)?(?:pub\s*(?:\(.*?\)\s*)?)?(?:(?:const|async|unsafe|default|extern|"[^"]*")\s+)*
           fn\s+(?:r\#)?(?<name>ID)\s*(?:<.*?>\s*)?\(\s*(?<self>&?\s*(?:'ID\s+)?(?:mut\s+)?self\s*[,:)])?"#,
        Role::Static,
    ),
    (r"(?:(?:export|default|async)\s+)*function(?:\s*\*\s*|\s+)(?<name>ID)\s*[(<]", Role::Static),
    (
        r"(?:(?:export\s+)?(?:const|let|var)\s+|(?:module\.)?exports\.)(?<name>ID)\s*(?::[^:].*?)?=",
        Role::Static,
    ),
    // A field or a property that holds a function.
    (
        r"MODIFIERS(?<name>\#?ID)(?:\s*=\s*|:\s+)(?:async\s*)?(?:function\b|ID\s*=>|[(<].*=>)",
        Role::Unknown,
    ),
    // A method whose first parameter, or whose return type, C++ has no reading for.
    (
        r"MODIFIERS\*?(?<name>\#?ID)\s*(?:<.*?>\s*)?\(\s*(?:\.\.\.ID|ID\??:\s|\)\s*:\s[^(]*$)",
        Role::Unknown,
    ),
];
const MODIFIERS: &str =
    r"(?:(?:static|async|get|set|public|private|protected|readonly|override)\s+)*";

/// Compiling the forms takes longer than a small run, and most patterns have none of these.
const SIGNS: [&str; 11] =
    ["func", "def ", "fn ", ").", "const ", "let ", "var ", "exports.", "=>", ": ", "..."];

pub fn read_declaration(text: &str) -> Option<Foreign> {
    static EXPRESSIONS: LazyLock<[(Regex, Role); FORMS.len()]> = LazyLock::new(|| {
        FORMS.map(|(form, role)| {
            let form = form.replace("MODIFIERS", MODIFIERS).replace("ID", r"[\w$\x80-\xff]+");
            (Regex::new(&format!("(?sx-u)^{form}")).expect("it is valid"), role)
        })
    });
    if !SIGNS.iter().any(|sign| text.contains(sign)) {
        return None;
    }
    EXPRESSIONS.iter().find_map(|(expression, role)| {
        let found = expression.captures(text.as_bytes())?;
        let part = |name| found.name(name).map(|own| String::from_utf8_lossy(own.as_bytes()));
        let name = Vec::from_iter(part("type").into_iter().chain(part("name"))).join(".");
        Some(Foreign { name, role: if part("self").is_some() { Role::Method } else { *role } })
    })
}

#[cfg(test)]
mod tests {
    use super::Role::*;
    use super::*;

    #[test]
    fn a_declaration_gives_its_name_and_its_role() {
        for (text, name, role) in [
            ("func (c *Cart) Add(n int) (int, error) {", "Cart.Add", Method),
            ("func (s *Stack[K, V]) Push(v V)", "Stack.Push", Method),
            ("func (Cart) Größe() int", "Cart.Größe", Method),
            ("func (c cart) add()", "cart.add", Method),
            ("(*Cart).Add", "Cart.Add", Method),
            ("(*shop.Stack[...]).Push", "Stack.Push", Method),
            ("func Map[T any](in []T, out chan<- T)", "Map", Free),
            ("var Hook = func() int {", "Hook", Static),
            ("def add(self, n: int = 1) -> 'Cart':", "add", Method),
            ("@classmethod\nasync def load(cls):", "load", Method),
            ("def total(selfish, *args, **kwargs):", "total", Static),
            (
                "pub(crate) async fn pop<'a, F: Fn() -> u8>(&'a mut self, f: F) -> &'a T {",
                "pop",
                Method,
            ),
            ("#[inline] pub unsafe extern \"C\" fn r#match(x: u8)", "match", Static),
            ("export default async function* walk<T>(f: (x: T) => void) {", "walk", Static),
            ("export const trim: Trim = (key) => key.trim();", "trim", Static),
            ("exports.g = function () {", "g", Static),
            ("static make = async (a = 1) => new Cart();", "make", Unknown),
            ("close: function () {", "close", Unknown),
            ("private each<T>(visit: (item: T) => void): void {", "each", Unknown),
            ("push(...items) {", "push", Unknown),
        ] {
            assert_eq!(read_declaration(text), Some(Foreign { name: name.into(), role }), "{text}");
        }
        for text in [
            "const std::string& name(int n = 1)",
            "const Item at(int n = 1)",
            "function<void()> make()",
            "fn Table::get(int)",
            "Cart(int n) : total(n) {}",
            "auto operator<=>(const A&) const = default;",
            "log(...)",
            "main.(*Server).Run",
        ] {
            assert_eq!(read_declaration(text), None, "{text}");
        }
    }
}
