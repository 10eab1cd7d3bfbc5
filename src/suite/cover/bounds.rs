//! The products that may be able to cover an item, as far as the written model shows.
//!
//! This is a least fixpoint over single facts: for each place, and for each value of each variable, the
//! products that may get there. The invariant is that every fact of a state which a product can reach has
//! that product. It holds because an edge is taken to be ready wherever *some* combination of facts makes it
//! so, whether or not they can hold at once. So a product that is left out here cannot cover the item.

use std::collections::BTreeMap;

use super::items::{Item, Items};
use crate::features::{Set, Space};
use crate::model::compose::{Operation, Term};
use crate::model::control::ControlGraph;
use crate::model::{Explorer, OriginId};
use crate::{Result, tuning};

/// By item, the assignments that may cover it. None, unless it is a written transition or its absence.
pub(in crate::suite) fn upper_bounds(
    explorer: &Explorer,
    space: &mut Space,
    items: &Items,
) -> Result<Vec<Set>> {
    let mut facts = Facts::new(explorer, space)?;
    let mut steps = 0;
    while facts.has_grown {
        facts.has_grown = false;
        for edge in 0..facts.control.edges.len() {
            steps += 1;
            explorer.limits().tick(steps)?;
            facts.follow(edge)?;
        }
    }
    let bound = |item| match items.get(item) {
        Item::Transition(origin) => facts.taking(origin),
        Item::Absence(origin) => facts.lacking(origin),
        Item::State(_) | Item::Pair(..) | Item::Refusal(..) => Ok(Set::FALSE),
    };
    items.ids().map(bound).collect()
}

struct Facts<'f, 's> {
    control: ControlGraph,
    space: &'f mut Space<'s>,
    /// By origin: its guard, and the presence of its component.
    guards: Vec<Set>,
    places: Vec<Set>,
    /// By slot, its values. `None` once they are too many to list, so that any is possible.
    values: Vec<Option<BTreeMap<i64, Set>>>,
    /// By edge: the assignments that may be at its source while its condition holds.
    ready: Vec<Set>,
    has_grown: bool,
}

impl<'f, 's> Facts<'f, 's> {
    fn new(explorer: &Explorer, space: &'f mut Space<'s>) -> Result<Self> {
        let graph = explorer.graph();
        let (control, start) = (graph.model().control_graph(), graph.position(graph.initial()));
        let mut places =
            vec![if control.is_exhaustive { Set::FALSE } else { Set::TRUE }; control.place_count];
        for place in start.places {
            places[place] = Set::TRUE;
        }
        let written = graph.model().outline.iter().flat_map(|outline| &outline.transitions);
        let guards = written.map(|it| space.function(&(it.presence.clone() & it.guard.clone())));
        Ok(Self {
            guards: guards.collect::<Result<_>>()?,
            places,
            values: start.values.into_iter().map(|value| Some([(value, Set::TRUE)].into())).collect(),
            ready: vec![Set::FALSE; control.edges.len()],
            has_grown: true,
            control,
            space,
        })
    }

    /// Adds the facts that taking the edge at a position may bring about.
    fn follow(&mut self, at: usize) -> Result<()> {
        let edge = &self.control.edges[at];
        let mut ready = self.places[edge.source];
        if let Some(mut outcomes) = outcomes(&edge.condition, &self.values, ready, self.space)? {
            outcomes.remove(&0);
            ready = self.space.bdd.any(outcomes.into_values().collect())?;
        }
        self.has_grown |= grow(self.space, &mut self.ready[at], ready)?;

        let origin = edge.origin;
        let allowed = origin.map_or(Ok(Set::TRUE), |origin| self.taking(origin))?;
        let (edge, taking) = (&self.control.edges[at], self.space.and(ready, allowed)?);
        if taking == Set::FALSE {
            return Ok(());
        }
        self.has_grown |= grow(self.space, &mut self.places[edge.target], taking)?;
        for update in &edge.updates {
            // A queue may come to hold anything.
            let outcomes = outcomes(&update.value, &self.values, taking, self.space)?;
            let outcomes = outcomes.filter(|_| update.operation == Operation::Assign);
            for known in &mut self.values[update.writes()] {
                let Some(values) = known else { continue };
                match &outcomes {
                    Some(outcomes) if values.len() <= tuning::MOST_VALUES_OF_A_VARIABLE => {
                        for (&value, &products) in outcomes {
                            self.has_grown |=
                                grow(self.space, values.entry(value).or_insert(Set::FALSE), products)?;
                        }
                    }
                    _ => (*known, self.has_grown) = (None, true),
                }
            }
        }
        Ok(())
    }

    /// The assignments in which each need of `origin` has an edge that may be ready, and whose guard holds.
    fn taking(&mut self, origin: OriginId) -> Result<Set> {
        let mut taking = self.guards[origin.index()];
        for &need in &self.control.needs_of[origin.index()] {
            let mut met = Set::FALSE;
            for &edge in &self.control.needs[need] {
                let guard = self.control.edges[edge].origin.map_or(Set::TRUE, |it| self.guards[it.index()]);
                let enabled = self.space.and(self.ready[edge], guard)?;
                met = self.space.or(met, enabled)?;
            }
            taking = self.space.and(taking, met)?;
        }
        Ok(taking)
    }

    /// The assignments in which `origin` may be ready, but is switched off.
    fn lacking(&mut self, origin: OriginId) -> Result<Set> {
        let own_edges = &self.control.needs[self.control.needs_of[origin.index()][0]];
        let edges = own_edges.iter().map(|&edge| &self.control.edges[edge]);
        if edges.clone().any(|edge| edge.condition.reads_features()) {
            return self.space.bdd.any(edges.map(|edge| self.places[edge.source]).collect());
        }
        let ready = self.space.bdd.any(own_edges.iter().map(|&edge| self.ready[edge]).collect())?;
        self.space.minus(ready, self.guards[origin.index()])
    }
}

/// Each value that `term` may have in some of `products`, with those products. `None` if its variables have
/// too many combinations of `values` to try, or if it reads features.
fn outcomes(
    term: &Term,
    values: &[Option<BTreeMap<i64, Set>>],
    products: Set,
    space: &mut Space,
) -> Result<Option<BTreeMap<i64, Set>>> {
    if term.reads_features() {
        return Ok(None);
    }
    let mut variables = term.variables();
    variables.sort_unstable();
    variables.dedup();
    let (mut choices, mut combinations) = (Vec::new(), 1);
    for &variable in &variables {
        let Some(own) = &values[variable] else { return Ok(None) };
        combinations *= own.len();
        if combinations > tuning::MOST_COMBINATIONS_OF_VALUES {
            return Ok(None);
        }
        choices.push(Vec::from_iter(own));
    }
    let (mut slots, mut outcomes) = (vec![0; variables.last().map_or(0, |last| last + 1)], BTreeMap::new());
    for mut combination in 0..combinations {
        let mut having = products;
        for (&variable, own) in variables.iter().zip(&choices) {
            let (&value, &there) = own[combination % own.len()];
            (slots[variable], having) = (value, space.and(having, there)?);
            combination /= own.len();
        }
        // A step that goes wrong leads to no state.
        if having != Set::FALSE
            && let Ok(value) = term.evaluate(&slots)
        {
            grow(space, outcomes.entry(value).or_insert(Set::FALSE), having)?;
        }
    }
    Ok(Some(outcomes))
}

/// Adds `more` to `set`, and says whether that changed it.
fn grow(space: &mut Space, set: &mut Set, more: Set) -> Result<bool> {
    let before = *set;
    *set = space.or(before, more)?;
    Ok(*set != before)
}
