//! What the walk passes down.

/// What a node's ancestors say of it.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub depth: u32,
    /// The parent's kind.
    pub outer: &'static str,
    /// The parent's `&&` or `||`, whose operands may be regrouped freely.
    pub chain: &'static str,
    pub declares: bool,
    pub is_member: bool,
    pub is_in_function: bool,
    pub is_in_header: bool,
    pub is_in_constructor: bool,
    pub is_in_template: bool,
    /// Python's grammar reads a type as an expression once it is in parentheses.
    pub is_in_annotation: bool,
}
