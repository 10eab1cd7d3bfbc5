//! The modalities of one model, its dead and false-optional transitions, and its deadlocks.
//!
//! These are the ambiguities that FTS4VMC reports, and plain deadlocks. They follow from `R(s)`,
//! the products in which a state is reachable.

mod answer;
mod deadlocks;
mod findings;
mod inspector;
mod modality;

pub use deadlocks::Deadlock;
pub use findings::Finding;
pub use modality::Modality;

use super::system::Behaviour;
use super::{DiagramKind, Model, Slip, StateGraph};
use crate::features::{Expr, Scope, Space, Wording};
use crate::{BigUint, Limits, Result};

/// What [`Model::inspect`] found. States and transitions count as they were written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Inspection {
    /// The model's name.
    name: String,
    /// Whether the model's states are not simply those that were written.
    is_compiled: bool,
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
    /// Of more than 1,000, these are the first.
    pub deadlocks: Vec<Deadlock>,
    /// How many such states there are.
    pub deadlock_states: usize,
    /// How many products can reach one, unless that is too costly to count.
    pub deadlocking_count: Option<BigUint>,
    /// The [likely slips](Model::slips).
    pub slips: Vec<Slip>,
    /// How many states of the compiled model some product reaches.
    pub reachable_states: usize,
    /// How many transitions of the compiled model some product can take.
    pub reachable_transitions: usize,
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
    /// Finds the modalities and the faults of the model, for the products in `scope`.
    ///
    /// ```
    /// use refam::{Limits, features::Scope, formats::Reader};
    ///
    /// let text = "features Tea \n initial idle \n idle -> paid : pay \n paid -> idle : tea [Tea]";
    /// let model = Reader::new().parse("drinks.fam", text)?;
    /// let stuck = &model.inspect(&Scope::all(), &Limits::default())?.hidden_deadlocks[0];
    /// assert_eq!((&*stuck.state, &*stuck.when.to_string()), ("paid", "!Tea"));
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// If no product is in `scope`, or a limit is reached.
    pub fn inspect(&self, scope: &Scope, limits: &Limits) -> Result<Inspection> {
        self.state_graph(scope, limits)?.inspect(scope, limits)
    }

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
            Behaviour::Described(described) => described.description.slips(),
        }
    }

    /// How many states and transitions the user wrote, if that is known without exploring. The transitions
    /// of a state diagram are its arrows.
    pub(crate) fn drawn_counts(&self) -> Option<(usize, usize)> {
        let outline = self.outline.as_ref()?;
        Some((outline.state_count, self.chart().map_or(outline.transitions.len(), |chart| chart.arrows)))
    }
}

impl StateGraph {
    /// As [`Model::inspect`], for products that the graph was explored for.
    pub(crate) fn inspect(&self, scope: &Scope, limits: &Limits) -> Result<Inspection> {
        let _phase = limits.phase("inspecting");
        let written = self.model.outline.iter().flat_map(|outline| &outline.transitions);
        let guards =
            self.guards().iter().chain(written.flat_map(|written| [&written.presence, &written.guard]));
        let guards = guards.chain(self.model.final_conditions());
        let mut space = Space::new(self.features(), scope, guards, limits)?;
        let products = space.scope();
        let mut inspector = inspector::Inspector::new(self, &mut space, limits)?;
        let findings::Findings { dead, false_optional, live_transitions } = inspector.findings()?;
        let mut modalities = self.modalities(scope, limits)?;
        modalities.truncate(self.drawn_counts().1);
        let reachable_states = inspector.reachable_states()?;
        let deadlocks = inspector.deadlocks()?;
        let product_count = space.count(products)?;
        let deadlocking_count = match &product_count {
            _ if deadlocks.state_count == 0 => Some(BigUint::ZERO),
            Some(total) => space.count_union(&deadlocks.products, total)?,
            None => None,
        };
        Ok(Inspection {
            name: self.name().into(),
            is_compiled: self.model.outline.is_some(),
            diagram: self.model.diagram(),
            wording: self.model.wording(scope, limits),
            states: self.drawn_counts().0,
            modalities,
            dead,
            false_optional,
            hidden_deadlocks: deadlocks.hidden,
            deadlocks: deadlocks.examples,
            deadlock_states: deadlocks.state_count,
            deadlocking_count,
            slips: self.model.slips(),
            reachable_states,
            reachable_transitions: live_transitions,
            product_count,
        })
    }

    /// As [`Model::drawn_counts`].
    pub(crate) fn drawn_counts(&self) -> (usize, usize) {
        self.model.drawn_counts().unwrap_or((self.states().len(), self.transitions().len()))
    }

    fn modalities(&self, scope: &Scope, limits: &Limits) -> Result<Vec<Modality>> {
        let decide = |guards: &[Expr]| modality::modalities(self.features(), scope, guards, limits);
        let Some(outline) = &self.model.outline else {
            let by_guard = decide(self.guards())?;
            return Ok(self.transitions().map(|transition| by_guard[transition.guard.index()]).collect());
        };
        let guards = outline.transitions.iter().map(|written| written.modal_guard());
        decide(&guards.collect::<Vec<_>>())
    }
}
