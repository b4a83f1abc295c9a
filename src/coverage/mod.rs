//! The one model that every report becomes, and the views that the gate judges.
//!
//! A `Model` holds reports as they were written, merged. A `Coverage` is that model with symbols
//! folded into functions, exclusions applied and figures counted.

mod body;
mod directories;
mod figure;
mod file;
mod fold;
mod items;
mod metric;
mod omission;
mod select;
mod source_names;
mod symbols;
mod view;

pub use body::Body;
pub use directories::deduct_listed_files;
pub use figure::{Figure, Figures, Percent};
pub use file::{FileCoverage, Model};
pub use fold::Function;
pub use items::{Checksum, Line, Numbering, Point, uncovered_ranges};
pub use metric::{Metric, MetricSet};
pub use omission::{Excluded, ExclusionKind, InvalidMarker, Items, LineSet, MarkerFault, Omission};
pub use select::{Query, Selected, select, select_at_most};
pub use source_names::InSource;
pub use symbols::Symbol;
pub use view::{Coverage, MeasuredFile, directory_of};

#[cfg(test)]
pub mod tests;
