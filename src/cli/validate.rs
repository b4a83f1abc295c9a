//! `covkeeper validate`.

use super::console;
use super::options::SharedOptions;
use crate::diagnostic::{Result, Warning, WarningCode};
use crate::render::terminal::printable;
use crate::wording::counted;

pub fn run(shared: &SharedOptions) -> Result<()> {
    let workspace = shared.workspace()?;
    let Some(path) = workspace.policy_path() else {
        return Err(workspace.no_policy().help("name the policy with `--policy FILE`"));
    };
    let policy = &workspace.policy;
    if policy.rules.is_empty() {
        console::warnings(&[Warning::new(
            WarningCode::NoRules,
            "the policy has no rules, so `covkeeper check` needs `--min`",
        )]);
    }
    let required: usize = policy.rules.iter().map(|rule| rule.require.len()).sum();
    let mut parts = vec![counted(policy.rules.len(), "rule")];
    parts.extend((required > 0).then(|| counted(required, "required function")));
    parts.extend((!policy.waivers.is_empty()).then(|| counted(policy.waivers.len(), "waiver")));
    console::print(&format!(
        "{} is valid: {}\n",
        printable(&path.to_string_lossy()),
        parts.join(", ")
    ))
}
