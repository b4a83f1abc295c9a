//! `covkeeper completions` and `covkeeper man`, both made from the command line's own definition.

use clap::Command;
use clap_mangen::Man;

use super::console;
use crate::diagnostic::Result;

pub fn completions(shell: clap_complete::Shell, mut command: Command) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "covkeeper", &mut script);
    console::print_exactly(&script)
}

/// One page, with a section for each command's options.
pub fn page(command: Command) -> Result<()> {
    let (mut page, main) = (Vec::new(), Man::new(command.clone()));
    let mut written = [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_description_section,
        Man::render_options_section,
    ]
    .iter()
    .try_for_each(|section| section(&main, &mut page));
    for own in command.get_subcommands() {
        let leaves =
            if own.has_subcommands() { own.get_subcommands().collect() } else { vec![own] };
        for leaf in leaves {
            let name = if own.has_subcommands() {
                format!("{} {}", own.get_name(), leaf.get_name())
            } else {
                own.get_name().to_owned()
            };
            let mut options = Vec::new();
            written = written.and(Man::new(leaf.clone()).render_options_section(&mut options));
            let heading = format!(
                ".SH \"COVKEEPER {}\"\n{}.",
                name.to_uppercase(),
                leaf.get_about().unwrap_or_default()
            );
            page.extend(
                String::from_utf8_lossy(&options).replacen(".SH OPTIONS", &heading, 1).into_bytes(),
            );
        }
    }
    console::outcome(written).and_then(|()| console::print_exactly(&page))
}
