//! The steps of a failure as they are stored, so that a later version of the model can judge them again.

use serde::{Deserialize, Serialize};

use super::driver::ready_for;
use crate::Result;
use crate::model::Action;
use crate::model::walker::{ProductWalker, StateSet};
use crate::suite::procedure::Reaction;

/// What a system did in one step. Actions are given by their labels, which outlast a model.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Observation {
    /// It accepted a plain action, took an input, or gave an output.
    Did(String),
    /// It refused a plain action.
    Refused(String),
    /// It was given an input that it should have ignored.
    Given(String),
    /// No output came.
    Quiescence,
    /// It said that just these actions are enabled.
    Ready(Vec<String>),
}

/// Whether the product allows a system to do all of `steps` after a reset.
pub(super) fn allows(walker: &mut ProductWalker, steps: &[Observation]) -> Result<bool> {
    let mut states = walker.start(true)?;
    // Refusals in a row must all be those of one state, but say nothing about the steps after them.
    let mut refusing = states.clone();
    for step in steps {
        let find = |label: &str| walker.graph().action_id(&Action::new(label));
        states = match step {
            Observation::Quiescence => walker.after(&states, None)?,
            Observation::Did(label) => match find(label) {
                Some(action) => walker.after(&states, Some(action))?,
                None => StateSet::default(),
            },
            Observation::Given(label) => {
                let Some(input) = find(label) else { continue };
                let taken = walker.after(&states, Some(input))?;
                if taken.is_empty() {
                    continue;
                }
                let ignored = walker.after_reaction(&states, &Reaction::Refused(input))?;
                walker.gather(taken.iter().chain(ignored.iter()).collect())?
            }
            Observation::Refused(label) => {
                let refused = find(label);
                refusing = walker.resting_without(&refusing, |action| Some(action) == refused)?;
                if refusing.is_empty() {
                    return Ok(false);
                }
                continue;
            }
            Observation::Ready(names) => {
                let ready = ready_for(names, walker.graph());
                if walker.after_reaction(&states, &ready)?.is_empty() {
                    return Ok(false);
                }
                continue;
            }
        };
        if states.is_empty() {
            return Ok(false);
        }
        refusing.clone_from(&states);
    }
    Ok(true)
}
