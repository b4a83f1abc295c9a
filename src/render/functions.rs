//! `covkeeper functions`: each function by a name that can be pasted into a policy.

use super::function_name;
use super::terminal::{BAD, FAINT, STRONG, paint, printable};
use crate::coverage::{Function, MeasuredFile};
use crate::wording::{counted, number};

pub struct Listed<'a> {
    pub file: &'a MeasuredFile,
    pub function: &'a Function,
    pub name: String,
}

pub fn text(functions: &[Listed<'_>]) -> String {
    let widest = |text: fn(&Function) -> String| {
        functions.iter().map(|listed| text(listed.function).len()).max().unwrap_or(0).max(4)
    };
    let (hits_width, line_width) =
        (widest(|function| number(function.hits)), widest(|function| function.line.to_string()));
    let mut out = String::new();
    for in_file in functions.chunk_by(|a, b| a.file.path == b.file.path) {
        out += &format!("{}\n", paint(STRONG, printable(in_file[0].file.name())));
        out += &format!(
            "{}\n",
            paint(FAINT, format!("  {:>hits_width$}  {:>line_width$}  Function", "Hits", "Line"))
        );
        for Listed { function, name, .. } in in_file {
            let hits = format!("{:>hits_width$}", number(function.hits));
            let hits = if function.hits == 0 { paint(BAD, hits) } else { hits };
            let line = if function.line == 0 { "-".to_owned() } else { function.line.to_string() };
            out += &format!(
                "  {hits}  {line:>line_width$}  {}\n",
                printable(&function_name::listed(name))
            );
        }
        out.push('\n');
    }
    let never_ran = functions.iter().filter(|listed| listed.function.hits == 0).count();
    out + &format!(
        "{}, {} never ran\n",
        counted(functions.len(), "function"),
        number(never_ran as u64)
    )
}
