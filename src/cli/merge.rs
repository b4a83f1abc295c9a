//! `covkeeper merge`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::options::{Input, SharedOptions};
use super::{console, output, progress};
use crate::diagnostic::{Error, Result};
use crate::evidence::Extent;
use crate::report::{self, Loaded, Purpose};
use crate::wording::counted;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// A tracefile, for genhtml and other tools
    Lcov,
    /// covkeeper's own: small, quick to read, and lossless
    Snapshot,
}

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    input: Input,
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// What to write [default: snapshot if FILE ends in .snapshot, else lcov]
    #[arg(long, value_enum)]
    format: Option<Format>,
}

pub fn run(shared: &SharedOptions, Arguments { input, output, format }: &Arguments) -> Result<()> {
    let workspace = shared.workspace()?;
    if workspace.policy_path().is_some_and(|policy| output::is_same_file(policy, output)) {
        return Err(
            Error::new(format!("`{}` is the policy", output.display())).help("choose another file")
        );
    }
    let is_snapshot = format
        .map_or(output.extension().is_some_and(|ending| ending == "snapshot"), |format| {
            format == Format::Snapshot
        });
    let purpose = if is_snapshot { Purpose::Saving } else { Purpose::Judging };
    let Loaded { model, mut warnings, provenance, .. } =
        input.read(&workspace, Extent::JustNamed)?.0.merged(purpose)?;
    if !is_snapshot {
        warnings.extend(report::lost_in_lcov(&model));
    }
    let files = counted(model.len(), "file");
    let write = |out: &mut dyn std::io::Write| match is_snapshot {
        true => report::write_snapshot(&model, &provenance, out),
        false => report::write_lcov(model, out),
    };
    console::warnings(&warnings);
    if output.as_os_str() == "-" {
        return console::outcome(write(&mut std::io::BufWriter::new(std::io::stdout().lock())));
    }
    // A device may be the terminal that the bar is on.
    match output.metadata().is_ok_and(|existing| !existing.is_file()) {
        true => output::write_file(output, write)?,
        false => progress::during("Writing", || output::write_file(output, write))?,
    }
    console::say(&format!(
        "Wrote {files} to {}.\n",
        crate::render::terminal::printable(&output.to_string_lossy())
    ));
    Ok(())
}
