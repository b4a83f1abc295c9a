//! A verdict or a coverage view as text for people and programs. Renderers decide nothing.

pub mod annotations;
mod columns;
pub mod diagnostic;
pub mod explain;
pub mod functions;
pub mod json;
pub mod markdown;
mod outline;
pub mod summary;
pub mod terminal;
pub mod text;
