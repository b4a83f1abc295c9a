//! The code behind the `covkeeper` binary. It has no public Rust API; see the README for the tool.

mod adopt;
mod change;
mod cli;
mod coverage;
mod diagnostic;
mod evidence;
mod forge;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod gate;
mod paths;
mod policy;
mod render;
mod repo;
mod report;
mod source;
mod spelling;
mod symbol;
#[cfg(test)]
mod testing;
mod text;
mod wording;

#[doc(hidden)]
pub use cli::run;
