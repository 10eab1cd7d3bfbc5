//! Activity 9.4: the message sequences of an interaction.

use super::branches::Branches;
use crate::design::Interaction;
use crate::design::interaction::Sort;
use crate::{Limit, Result};

/// A message and those in its activation, in the order in which they are drawn.
pub(super) struct Sequence {
    /// The lifeline that the first message enters.
    pub unit: Option<usize>,
    pub messages: Vec<usize>,
}

/// UIT_sd: one sequence for each message that no other causes.
pub(super) fn per_diagram(interaction: &Interaction, branches: &Branches) -> Vec<Sequence> {
    let mut sequences = Vec::<Sequence>::new();
    let mut homes = vec![None; interaction.messages.len()];
    for (at, message) in interaction.messages.iter().enumerate().filter(|(at, _)| branches.is_allowed(*at)) {
        let last = sequences.len().checked_sub(1).filter(|_| message.sort == Sort::Reply);
        let home = message.cause.and_then(|cause| homes[cause]).or(last);
        let home = home.filter(|&home| branches.go_together(sequences[home].messages[0], at));
        homes[at] = home.or(Some(sequences.len()));
        match home {
            Some(home) => sequences[home].messages.push(at),
            None => sequences.push(Sequence { unit: message.receiver, messages: vec![at] }),
        }
    }
    sequences
}

/// UIT: for each test unit, one sequence for each message that enters it from outside its activations.
pub(super) fn per_unit(interaction: &Interaction, branches: &Branches) -> Result<Vec<Sequence>> {
    let (mut sequences, mut size) = (Vec::<Sequence>::new(), 0);
    // For each message, the sequences that it is in: one for each unit at most.
    let mut homes = vec![Vec::<usize>::new(); interaction.messages.len()];
    for (at, message) in interaction.messages.iter().enumerate().filter(|(at, _)| branches.is_allowed(*at)) {
        let mut own = message.cause.map(|cause| homes[cause].clone()).unwrap_or_default();
        own.retain(|&home| branches.go_together(sequences[home].messages[0], at));
        for &home in own.iter() {
            sequences[home].messages.push(at);
        }
        let unit = message.receiver.filter(|&unit| !interaction.lifelines[unit].is_actor);
        if unit.is_some()
            && message.sort != Sort::Reply
            && own.iter().all(|&home| sequences[home].unit != unit)
        {
            own.push(sequences.len());
            sequences.push(Sequence { unit, messages: vec![at] });
        }
        Limit::SubcaseSize.spend(&mut size, own.len())?;
        homes[at] = own;
    }
    sequences.sort_by_key(|sequence| sequence.unit);
    Ok(sequences)
}
