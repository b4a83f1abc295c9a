//! Reads what the C and C++ sources declare, for the patterns that name types.

use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::texts::{read_source, text_of};
use super::workspace::Workspace;
use crate::diagnostic::Result;
use crate::source::{self, LARGEST_SOURCE};
use crate::symbol::{Declaration, Declarations, Meaning, Pattern, Typedef};

impl Workspace {
    /// Makes patterns of the command line select as the policy's do.
    pub fn inform<'a>(&self, patterns: impl IntoIterator<Item = &'a mut Pattern>) -> Result<()> {
        inform(self, &self.policy.types, patterns)
    }

    /// For a command that counts figures, which only the exclusions' patterns bear on.
    pub fn for_counting(mut self) -> Result<Workspace> {
        let mut policy = std::mem::take(&mut self.policy);
        let patterns = policy.exclude.functions.iter_mut().chain(&mut policy.latin1.patterns);
        inform(&self, &policy.types, patterns)?;
        Ok(Workspace { policy, ..self })
    }

    /// For a command that checks the rules.
    pub fn for_judging(mut self) -> Result<Workspace> {
        let mut policy = std::mem::take(&mut self.policy);
        inform(&self, &policy.types.clone(), policy.patterns_mut())?;
        Ok(Workspace { policy, ..self })
    }
}

fn inform<'a>(
    workspace: &Workspace,
    typedefs: &[Typedef],
    patterns: impl IntoIterator<Item = &'a mut Pattern>,
) -> Result<()> {
    let patterns = Vec::from_iter(patterns.into_iter().filter(|own| own.needs_declarations()));
    if patterns.is_empty() {
        return Ok(());
    }
    let functions: HashSet<&str> = patterns.iter().filter_map(|own| first_word(own)).collect();
    let read = |path: &String| -> Result<Vec<Declaration>> {
        let bytes = read_source(workspace, path)?.unwrap_or_default();
        if bytes.len() > LARGEST_SOURCE {
            return Ok(Vec::new());
        }
        let text = text_of(&bytes);
        let is_header = source::is_header(path);
        let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        if !is_header && !words.any(|word| functions.contains(word)) {
            return Ok(Vec::new());
        }
        // The types of a file that is no header matter only to its own functions.
        let found = source::declarations(&text, |name| functions.contains(name));
        let has_function = found.iter().any(|own| matches!(own.meaning, Meaning::Function(_)));
        Ok(if is_header || has_function { found } else { Vec::new() })
    };
    let sources = workspace.checkout.tracked()?.par_iter().filter(|path| source::is_c_family(path));
    let files: Vec<_> = sources.map(read).collect();
    let declarations =
        Arc::new(Declarations::new(typedefs, files.into_iter().collect::<Result<_>>()?));
    patterns.into_iter().for_each(|pattern| pattern.set_declarations(&declarations));
    Ok(())
}

/// Of the function's own name: `add`, `Cart` for `~Cart`, or `operator`.
fn first_word(pattern: &Pattern) -> Option<&str> {
    let name = pattern.components().pop()?;
    name.split(|c: char| !c.is_alphanumeric() && c != '_').find(|word| !word.is_empty())
}
