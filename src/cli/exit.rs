//! The exit codes.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Passed = 0,
    Violated = 1,
    Undecided = 2,
}
