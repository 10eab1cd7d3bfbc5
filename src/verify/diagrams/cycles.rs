//! The states from which an automaton accepts a run, by the fixpoint of Emerson and Lei (1986), with the trimming
//! of OWCTY (Fisler and others, 2001).
//!
//! The automaton's states stay explicit, so that their loops can be saturated, and its strongly connected components
//! are taken one at a time. The fixpoint takes a round for each step of the longest run that ends. Where many
//! components each count down on their own, those are too many, and their sets count steps and so grow large. But an
//! endless run takes some event again and again. So after a few rounds, each group of events is tried as that
//! event, which takes a round only for each of its own steps, and is then left out.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::conditions::{Conditions, STAYING};
use super::moves::{Move, Sets, add, following, leading_to, restricted, with_move};
use crate::model::property::Formula;
use crate::symbolic::States;
use crate::verify::automaton::{Acceptance, Automaton, Edge};
use crate::{Result, tuning};

/// The positions that an accepted run must have again and again.
pub(super) struct Requirement {
    /// Each position in these states is one.
    pub anyway: States,
    pub moves: Vec<Move>,
}

impl Requirement {
    /// Those of `hull` with such a position whose step stays in it, if each of them has some step that does.
    pub fn met_in(&self, hull: &Sets) -> Result<Sets> {
        let mut sets = with_move(&self.moves, hull)?;
        hull.iter()
            .try_for_each(|(&state, own)| add(&mut sets, state, &own.and(&self.anyway)?))
            .map(|()| sets)
    }
}

/// A strongly connected component of the automaton, in which some runs are accepted.
pub(super) struct Component {
    /// Those that stay in it.
    pub moves: Vec<Move>,
    pub requirements: Vec<Requirement>,
    /// From each of these, a run that stays among them meets all requirements again and again.
    pub hull: Sets,
}

/// The runs of a system beside those of an automaton.
pub(super) struct Cycles {
    pub moves: Vec<Move>,
    /// Their hulls can all be reached from the start.
    pub components: Vec<Component>,
}

/// How much of the hulls is needed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    /// Some of each product that has one.
    Products,
    All,
}

impl Cycles {
    /// For the runs from `starts`, with the automaton in its first state.
    pub fn new(
        automaton: &Automaton,
        starts: &States,
        extent: Extent,
        conditions: &mut Conditions,
    ) -> Result<Self> {
        let mut edges = BTreeMap::<_, Vec<_>>::new();
        for (source, state) in automaton.states.iter().enumerate() {
            state.edges.iter().for_each(|edge| edges.entry([source, edge.target]).or_default().push(edge));
        }
        let mut graph =
            DiGraph::<(), ()>::from_edges(edges.keys().map(|ends| (ends[0] as u32, ends[1] as u32)));
        if graph.node_count() == 0 {
            graph.add_node(());
        }
        let open = conditions.constant(true);
        let mut finder = Finder { automaton, edges, conditions, extent, open };
        let mut cycles = Self { moves: Vec::new(), components: Vec::new() };
        let mut entries = Sets::from([(0, starts.clone())]);
        for members in kosaraju_scc(&graph).into_iter().rev() {
            let members = BTreeSet::from_iter(members.into_iter().map(NodeIndex::index));
            let own = Sets::from_iter(members.iter().filter_map(|state| entries.remove_entry(state)));
            let own = restricted(&own, &finder.open)?;
            if own.is_empty() {
                continue;
            }
            let (inner, leaving): (Vec<_>, Vec<_>) = finder
                .moves_from(&members, |_| true)?
                .into_iter()
                .partition(|own| members.contains(&own.target));
            let reached = finder.reached(own, &inner)?;
            for own in &leaving {
                if let Some(states) = reached.get(&own.source) {
                    add(&mut entries, own.target, &own.after(states)?)?;
                }
            }
            cycles.moves.extend(inner.iter().cloned().chain(leaving));
            cycles.components.extend(finder.component(&members, inner, reached)?);
        }
        Ok(cycles)
    }

    /// The union of the hulls.
    pub fn hulls(&self) -> Sets {
        self.components.iter().flat_map(|component| component.hull.clone()).collect()
    }
}

struct Finder<'f, 's, 'm> {
    automaton: &'f Automaton,
    /// By their source and their target.
    edges: BTreeMap<[usize; 2], Vec<&'f Edge>>,
    conditions: &'f mut Conditions<'s, 'm>,
    extent: Extent,
    /// The products of which more is to be learnt.
    open: States,
}

impl Finder<'_, '_, '_> {
    /// The moves by the `wanted` edges that leave `members`.
    fn moves_from(&mut self, members: &BTreeSet<usize>, wanted: impl Fn(&Edge) -> bool) -> Result<Vec<Move>> {
        let condition = |edge: &&Edge| {
            Formula::all(edge.literals.iter().map(|&it| self.automaton.literals[it].clone()).collect())
        };
        let mut moves = Vec::new();
        for (&ends, edges) in
            members.iter().flat_map(|&source| self.edges.range([source, 0]..[source + 1, 0]))
        {
            let condition = Formula::any(edges.iter().filter(|edge| wanted(edge)).map(condition).collect());
            moves.push(Move::new(ends, self.conditions.classes(&condition)?, self.conditions)?);
        }
        moves.retain(|own| !own.classes.is_empty());
        Ok(moves)
    }

    fn reached(&self, entries: Sets, moves: &[Move]) -> Result<Sets> {
        let system = self.conditions.system;
        // Most automata wait in their first state for as long as they like.
        if let Some((first, [waits])) = entries.get(&0).zip(<&[_; 1]>::try_from(moves).ok())
            && self.edges[&[0, waits.target]].iter().any(|edge| edge.literals.is_empty())
            && system.initial.minus(first)?.is_empty()
        {
            return Ok(Sets::from([(0, system.reachable.clone())]));
        }
        following(entries, moves, &system.reachable)
    }

    fn requirements(&mut self, members: &BTreeSet<usize>, moves: &[Move]) -> Result<Vec<Requirement>> {
        let edges = moves.iter().flat_map(|own| self.edges[&[own.source, own.target]].iter().copied());
        let mut requirements = Vec::new();
        for acceptance in self.automaton.acceptance(edges) {
            requirements.push(match acceptance {
                Acceptance::Fulfil(until) => Requirement {
                    anyway: self.conditions.constant(false),
                    moves: self.moves_from(members, |edge| {
                        members.contains(&edge.target) && !edge.postpones(until)
                    })?,
                },
                Acceptance::Satisfy(literal) => {
                    let classes = self.conditions.classes(&self.automaton.literals[literal])?;
                    let (anyway, mut narrowed) = (self.conditions.whatever_the_step(&classes)?, Vec::new());
                    for class in classes.iter().filter(|class| class.states != anyway) {
                        let is_own = |event| class.events.binary_search(&event).is_ok();
                        for own in moves {
                            narrowed.push(own.narrowed(is_own, &class.states, self.conditions)?);
                        }
                    }
                    Requirement { anyway, moves: narrowed }
                }
            });
        }
        Ok(requirements)
    }

    fn component(
        &mut self,
        members: &BTreeSet<usize>,
        moves: Vec<Move>,
        reached: Sets,
    ) -> Result<Option<Component>> {
        if moves.is_empty() {
            return Ok(None);
        }
        let requirements = self.requirements(members, &moves)?;
        let mut component = Component { moves, requirements, hull: Sets::new() };
        // A run that stays in a state with no step needs no search, and may settle every product.
        if !self.conditions.stuck.is_empty() {
            let mut hull = restricted(&reached, &self.conditions.stuck)?;
            shrink(&mut hull, &component.moves, &component.requirements, usize::MAX)?;
            self.accept(&hull, &mut component.hull)?;
        }
        let (mut hull, rounds) = (restricted(&reached, &self.open)?, tuning::ROUNDS_BEFORE_EVENTS_ARE_TRIED);
        // A round is slow where it has many requirements, so the runs that end are dropped first.
        if component.requirements.len() > rounds && !shrink(&mut hull, &component.moves, &[], rounds)? {
            let mut endless = Sets::new();
            self.try_events(hull, &component.moves, &[], |_, found| {
                found.iter().try_for_each(|(&state, states)| add(&mut endless, state, states))
            })?;
            hull = endless;
        }
        if shrink(&mut hull, &component.moves, &component.requirements, rounds)? {
            self.accept(&hull, &mut component.hull)?;
        } else {
            let Component { moves, requirements, hull: accepted } = &mut component;
            self.try_events(hull, moves, requirements, |finder, found| finder.accept(found, accepted))?;
        }
        Ok(Some(component).filter(|component| !component.hull.is_empty()))
    }

    fn accept(&mut self, hull: &Sets, accepted: &mut Sets) -> Result<()> {
        for (&state, states) in hull {
            if self.extent == Extent::Products {
                self.open = self.open.minus(&states.exists(&self.conditions.system.encoding.slots)?)?;
            }
            add(accepted, state, states)?;
        }
        Ok(())
    }

    /// Finds the runs that stay among `candidates` and meet the `requirements`, by the group of events that they take
    /// again and again. Each such run ends in one of the hulls that are `found`.
    fn try_events(
        &mut self,
        mut candidates: Sets,
        moves: &[Move],
        requirements: &[Requirement],
        mut found: impl FnMut(&mut Self, &Sets) -> Result<()>,
    ) -> Result<()> {
        let (system, everywhere) = (self.conditions.system, self.conditions.constant(true));
        let mut moves = moves.to_vec();
        for group in system.events_by_slot() {
            candidates = restricted(&candidates, &self.open)?;
            if candidates.is_empty() {
                break;
            }
            let narrowed = |moves: &[Move], is_in_group: bool| {
                let wanted = |event| event != STAYING && group.contains(&event) == is_in_group;
                moves
                    .iter()
                    .map(|own| own.narrowed(wanted, &everywhere, self.conditions))
                    .collect::<Result<Vec<_>>>()
            };
            let recurs =
                Requirement { anyway: self.conditions.constant(false), moves: narrowed(&moves, true)? };
            let mut hull = candidates.clone();
            loop {
                while keep_nearing(&mut hull, &moves, &recurs)? {}
                if requirements.is_empty() || shrink(&mut hull, &moves, requirements, 1)? {
                    break;
                }
            }
            moves = narrowed(&moves, false)?;
            // A hull has all that leads to it, so each cycle lies within it or outside.
            for (state, states) in &hull {
                candidates.insert(*state, candidates[state].minus(states)?);
            }
            found(self, &hull)?;
        }
        Ok(())
    }
}

/// Takes from `hull` states with no run that stays in it and meets each of the `requirements` again and again. Says
/// whether none is left after these `rounds`.
fn shrink(hull: &mut Sets, moves: &[Move], requirements: &[Requirement], rounds: usize) -> Result<bool> {
    // The checks are passed in a circle, until all of them in a row have left the hull as it was.
    let (checks, mut passed) = (requirements.len() + 1, 0);
    for check in (0..checks).cycle().take(checks.saturating_mul(rounds)) {
        let has_shrunk = match check.checked_sub(1) {
            Some(requirement) => keep_nearing(hull, moves, &requirements[requirement])?,
            None => {
                let going_on = with_move(moves, hull)?;
                std::mem::replace(hull, going_on) != *hull
            }
        };
        passed = if has_shrunk { 0 } else { passed + 1 };
        if passed == checks || hull.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Leaves in `hull` only the states from which `requirement` can be met within it, and says whether any were dropped.
fn keep_nearing(hull: &mut Sets, moves: &[Move], requirement: &Requirement) -> Result<bool> {
    let (nearing, _) = leading_to(&requirement.met_in(hull)?, moves, hull, |_| false)?;
    Ok(std::mem::replace(hull, nearing) != *hull)
}
