//! What OpenCover's XML and coverlet's JSON share, so that one run in both formats merges exactly.

use crate::text::stable_hash;

/// The line that .NET compilers give to code with no source.
const HIDDEN_LINE: u32 = 0x00fe_efee;

pub fn is_source_line(number: u32) -> bool {
    number != 0 && number != HIDDEN_LINE
}

/// `System.Int32 Shop.Cart::Fee()` without the return type, as Cobertura names it.
pub fn method_name(signature: &str) -> &str {
    match signature.split_once(' ') {
        Some((returned, name)) if !returned.contains("::") => name,
        _ => signature,
    }
}

/// Tells a method's points from those of a lambda on the same line.
pub fn method_identity(signature: &str) -> u32 {
    stable_hash(signature.as_bytes()) as u32
}
