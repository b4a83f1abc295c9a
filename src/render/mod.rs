//! A verdict or a coverage view as text for people and programs. Renderers decide nothing.

pub mod annotations;
pub mod badge;
mod changed_lines;
mod code_help;
mod columns;
pub mod diagnostic;
mod excluded;
pub mod explain;
pub mod function_name;
pub mod functions;
pub mod gitlab;
pub mod history;
pub mod html;
mod issues;
pub mod json;
pub mod junit;
pub mod markdown;
mod outline;
pub mod placement;
pub mod published;
pub mod sarif;
pub mod signature;
pub mod statuses;
pub mod summary;
pub mod terminal;
pub mod text;
