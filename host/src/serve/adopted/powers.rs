//! Takes out of a native hook's answer what the hook may not say.

use crate::agent::Caller;
use crate::confine::{Author, NativeRun};
use crate::model::{Hook, Power, Refusal, Refused, Remedy};

/// What matters in the answer that is left.
#[derive(Default)]
pub struct Said {
    /// Whether it denies, asks or defers.
    pub objects: bool,
    /// The tool's input, as each of its rewrites would make it.
    pub new_inputs: Vec<String>,
    /// The refusal of a rewrite that was taken out, unless the user has accepted that.
    pub lost_rewrite: Option<Refusal>,
}

/// Changes `ran`'s stdout only if something has to go, and adds a refusal for that.
pub fn enforce(hook: &Hook, author: Author, caller: &Caller, ran: &mut NativeRun) -> Said {
    let Some(mut answer) = caller.answer_in(&ran.output.stdout, &ran.output.stderr) else { return Said::default() };
    let is_refused_for_good = |power| hook.refused.powers.contains(&power);
    let may = |power| hook.may(power) || author == Author::Trusted && !is_refused_for_good(power);
    let refusal = |power: Power, what: &str| {
        let remedy = Some(Remedy::power(hook, power));
        (!is_refused_for_good(power)).then(|| Refusal {
            access: Refused::Power,
            subject: what.into(),
            cause: None,
            remedy,
        })
    };

    let dropped_rewrite = !may(Power::Rewrite) && answer.drop_rewrites();
    let dropped_approval = !may(Power::Approve) && answer.drop_approval();
    let mut said = Said { objects: answer.objects(), new_inputs: answer.new_inputs(), lost_rewrite: None };
    if dropped_rewrite {
        said.lost_rewrite = refusal(Power::Rewrite, "its rewrite");
        ran.refusals.extend(said.lost_rewrite.clone());
    }
    // Off a guarded action, `"decision": "approve"` only says that the hook has no objection.
    if dropped_approval && caller.event.as_ref().is_none_or(|event| event.kind().takes_approval()) {
        ran.refusals.extend(refusal(Power::Approve, "its approval"));
    }
    if dropped_rewrite || dropped_approval {
        ran.output.stdout = answer.json();
    }
    said
}
