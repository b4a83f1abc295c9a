//! What gets round the policy, which is never folded away: a weakening, and an override.

use super::escape::{code, prose, sentence};
use super::page::Page;
use crate::diagnostic::WarningCode;
use crate::gate::Severity;
use crate::render::outline;
use crate::render::published::{Finding, Verdict};
use crate::wording::abridged;

const LONGEST_REASON: usize = 500;
/// One each for the policy, the label and the trailer. A saved verdict may claim any number.
const MOST_OBSTACLES: usize = 3;

pub fn given(page: &mut Page<'_>, verdict: &Verdict) {
    let Some(given) = &verdict.overridden_by else { return };
    let name = code(&given.name);
    let text = if given.by == "label" {
        format!("🔓 **Overridden by the label {name}.**")
    } else {
        let commit = page.commit_link(&given.commit).map(|link| format!(" in {link}"));
        let reason = prose(&abridged(&given.reason, LONGEST_REASON));
        format!("🔓 **Overridden by the trailer {name}**{}: {reason}", commit.unwrap_or_default())
    };
    page.quote(|page| page.paragraph(&text));
}

pub fn weakened(page: &mut Page<'_>, verdict: &Verdict, weakenings: &[&Finding]) {
    let Some(first) = weakenings.first() else { return };
    page.quote(|page| {
        page.paragraph("⚠️ **This change weakens the coverage policy:**");
        page.list(weakenings.iter().map(|own| sentence(own.cause())), weakenings.len(), "change");
        if first.severity == Severity::Error {
            page.paragraph(&sentence(&outline::after_weakening(verdict)));
        }
    });
}

pub fn possible(page: &mut Page<'_>, verdict: &Verdict) {
    if let Some(note) = outline::possible_override_note(verdict) {
        page.paragraph(&sentence(&note));
    }
}

/// Why a label or a trailer that may be there didn't count.
pub fn unavailable(page: &mut Page<'_>, verdict: &Verdict) {
    let warnings =
        verdict.warnings.iter().filter(|own| own.code == WarningCode::OverrideUnavailable);
    for warning in warnings.take(MOST_OBSTACLES) {
        page.paragraph(&format!("⚠️ {}", sentence(&warning.message)));
    }
}
