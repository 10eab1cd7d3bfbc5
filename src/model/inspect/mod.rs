//! The modalities of one model, its dead and false-optional transitions, and its deadlocks.
//!
//! These are the ambiguities that FTS4VMC reports, and plain deadlocks. They follow from `R(s)`,
//! the products in which a state is reachable.

mod answer;
mod deadlocks;
mod findings;
mod inspector;
mod lines;
mod modality;
mod reached;

pub use deadlocks::Deadlock;
pub(crate) use deadlocks::{Deadlocks, LISTED_DEADLOCKS, TRACED_DEADLOCKS};
pub use findings::Finding;
pub(crate) use findings::Usage;
pub(crate) use inspector::{Inspector, Size};
pub(crate) use lines::Lines;
pub use modality::Modality;

use super::system::Behaviour;
use super::{DiagramKind, Model, Slip};
use crate::BigUint;
use crate::features::Wording;

/// What [`Model::inspect`] found. States and transitions count as they were written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// The model's name.
    name: String,
    lines: Lines,
    diagram: Option<DiagramKind>,
    wording: Wording,
    /// How many states there are, reachable or not.
    pub states: usize,
    /// The modality of each transition, in the order in which they were written.
    pub modalities: Vec<Modality>,
    /// Transitions that no product can take.
    pub dead: Vec<Finding>,
    /// Guarded transitions that every product which reaches them can take.
    pub false_optional: Vec<Finding>,
    /// States that have transitions, but none for some product that reaches them. They may be final.
    pub hidden_deadlocks: Vec<Deadlock>,
    /// States that are not final, and that enable no transition for some product that reaches them.
    /// Of more than 1,000, these are examples.
    pub deadlocks: Vec<Deadlock>,
    /// How many such states there are.
    pub deadlock_states: BigUint,
    /// How many products can reach one, unless that is too costly to count.
    pub deadlocking_count: Option<BigUint>,
    /// The [likely slips](Model::slips).
    pub slips: Vec<Slip>,
    /// How many states of the compiled model some product reaches, unless that is too costly to count.
    pub reachable_states: Option<BigUint>,
    /// How many transitions of the compiled model some product can take, unless that is too costly to count.
    pub reachable_transitions: Option<BigUint>,
    /// How many products were inspected, unless that is too costly to count.
    pub product_count: Option<BigUint>,
}

impl Inspection {
    /// How many transitions have this modality.
    pub fn count(&self, modality: Modality) -> usize {
        self.modalities.iter().filter(|&&own| own == modality).count()
    }
}

impl Model {
    /// The likely slips in a `.fam` model with components or data: misspelt actions, and variables that are
    /// never read. Finding them explores nothing.
    ///
    /// ```
    /// let text = "var coins : 0..9 = 0 \n initial s \n s -> s : pay do coins = min(coins + 1, 9)";
    /// let model = refam::formats::Reader::new().parse("till.fam", text)?;
    /// assert_eq!(model.slips()[0].message, "the variable `coins` is never read");
    /// # Ok::<(), refam::Error>(())
    /// ```
    pub fn slips(&self) -> Vec<Slip> {
        match &self.behaviour {
            Behaviour::Flat(_) => Vec::new(),
            Behaviour::Described(described) => described
                .description
                .slips()
                .into_iter()
                .filter(|it| !self.is_read_by_a_property(it))
                .collect(),
        }
    }

    /// As [`Self::drawn_counts`], and for a flat model too.
    #[cfg(feature = "cli")]
    pub(crate) fn written_counts(&self) -> Option<(usize, usize)> {
        match &self.behaviour {
            Behaviour::Flat(tables) => Some(self.graph_of(tables.clone()).drawn_counts()),
            Behaviour::Described(_) => self.drawn_counts(),
        }
    }

    /// How many states and transitions the user wrote, if that is known without exploring. The transitions
    /// of a state diagram are its arrows.
    pub(crate) fn drawn_counts(&self) -> Option<(usize, usize)> {
        let outline = self.outline.as_ref()?;
        Some((outline.state_count, self.chart().map_or(outline.transitions.len(), |chart| chart.arrows)))
    }
}
