//! The positions of an explored graph, and the products in which a condition holds at each.

use std::rc::Rc;

use super::digraph::{Arc, Digraph, Worklist};
use crate::features::Set;
use crate::model::compose::{CaseSplitter, Term};
use crate::model::property::{Formula, StepTest};
use crate::model::{Explored, StateId, TransitionId};
use crate::{Error, Limits, Result, tuning};

/// A set of products for each position.
pub(super) type Values = Rc<[Set]>;

/// In a part of a graph, `possibly` may be neither sure to hold nor sure to fail.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bound {
    Surely,
    Perhaps,
}

pub(super) struct Positions<'e, 'a> {
    pub explored: &'e Explored,
    pub splitter: &'e mut CaseSplitter<'a>,
    pub limits: &'e Limits,
    /// By state: the products that reach it.
    pub reached: Vec<Set>,
    /// A node is a state, and an edge is a position, with the products whose runs can have it. A state with no step
    /// has a loop. One at the edge of a part has no position.
    pub graph: Digraph,
    /// By position.
    pub steps: Vec<Option<TransitionId>>,
    reversed: Option<Digraph>,
    remembered: Vec<(Formula, Bound, Values)>,
}

impl<'e, 'a> Positions<'e, 'a> {
    /// The positions of the runs of these `products`.
    pub fn new(
        explored: &'e Explored,
        products: Set,
        splitter: &'e mut CaseSplitter<'a>,
        limits: &'e Limits,
    ) -> Result<Self> {
        let (model, space) = (explored.graph(), &mut splitter.space);
        let (guards, reached) = (model.guard_sets(space)?, model.reachable(space, products, limits)?);
        let (mut graph, mut steps) = (Digraph::default(), Vec::new());
        limits.check_room(16 * model.transitions().len())?;
        for state in model.states() {
            limits.tick(state.index())?;
            // Where the space is not exact, assignments that are no products may seem to reach any state.
            let has_positions = !explored.is_at_edge(state) && !model.stands_for_unreached(state);
            let arriving = if has_positions { reached[state.index()] } else { Set::FALSE };
            let mut stuck = arriving;
            for step in model.outgoing(state) {
                let products = space.and(arriving, guards[step.guard.index()])?;
                if products != Set::FALSE {
                    stuck = space.minus(stuck, products)?;
                    graph.edges.push(Arc { target: step.target.0, products });
                    steps.push(Some(step.id));
                }
            }
            if stuck != Set::FALSE {
                graph.edges.push(Arc { target: state.0, products: stuck });
                steps.push(None);
            }
            graph.end_node();
        }
        Ok(Self { explored, splitter, limits, reached, graph, steps, reversed: None, remembered: Vec::new() })
    }

    pub fn initial(&self) -> usize {
        self.explored.graph().initial().index()
    }

    /// The products that have one of these `positions`, and are in its set of `values`.
    pub fn products_with(&mut self, values: &[Set], positions: std::ops::Range<usize>) -> Result<Set> {
        let (space, mut all) = (&mut self.splitter.space, Set::FALSE);
        for position in positions.filter(|&position| values[position] != Set::FALSE) {
            let own = space.and(self.graph.edges[position].products, values[position])?;
            all = space.or(all, own)?;
        }
        Ok(all)
    }

    /// Where `condition` holds. What it says of the products that lack a position means nothing.
    pub fn values(&mut self, condition: &Formula, bound: Bound) -> Result<Values> {
        self.limits.spend(self.steps.len() / tuning::POSITIONS_IN_A_STEP)?;
        let opposite = if bound == Bound::Surely { Bound::Perhaps } else { Bound::Surely };
        match condition {
            Formula::Not(operand) => Ok(self.values(operand, opposite)?.iter().map(|&set| !set).collect()),
            Formula::And(operands) | Formula::Or(operands) => {
                let (left, right) = (self.values(&operands[0], bound)?, self.values(&operands[1], bound)?);
                let (space, is_and) = (&mut self.splitter.space, matches!(condition, Formula::And(_)));
                let join =
                    |(&left, &right)| if is_and { space.and(left, right) } else { space.or(left, right) };
                left.iter().zip(&*right).map(join).collect()
            }
            Formula::Iff(operands) => self.agreement(operands, bound),
            Formula::On(test) => {
                let passes = self.explored.graph().step_filter(test);
                Ok(self
                    .steps
                    .iter()
                    .map(|step| if step.is_some_and(&passes) { Set::TRUE } else { Set::FALSE })
                    .collect())
            }
            _ => self.remembered_values(condition, bound),
        }
    }

    fn agreement(&mut self, [left, right]: &[Formula; 2], bound: Bound) -> Result<Values> {
        let is_known =
            matches!(self.explored, Explored::Whole(_)) || !left.has_possibly() && !right.has_possibly();
        if !is_known {
            return Ok(
                vec![if bound == Bound::Surely { Set::FALSE } else { Set::TRUE }; self.steps.len()].into()
            );
        }
        let (left, right) = (self.values(left, bound)?, self.values(right, bound)?);
        left.iter()
            .zip(&*right)
            .map(|(&left, &right)| self.splitter.space.bdd.choice(left, right, !right))
            .collect()
    }

    fn remembered_values(&mut self, atom: &Formula, bound: Bound) -> Result<Values> {
        let is_open = matches!((atom, self.explored), (Formula::Possibly(_), Explored::Part(..)));
        let bound = if is_open { bound } else { Bound::Surely };
        if let Some((.., known)) = self.remembered.iter().find(|known| known.0 == *atom && known.1 == bound) {
            return Ok(known.clone());
        }
        let by_state = match atom {
            Formula::State(term) => self.satisfying(term)?,
            Formula::Enabled(test) => self.with_position(&Formula::On(test.clone()), bound)?,
            Formula::Ended => self.ended()?,
            Formula::Possibly(goal) => self.leading_to(goal, bound)?,
            _ => return Err(Error::internal("a temporal formula was taken for a condition")),
        };
        let spread = |(state, &set): (usize, &Set)| std::iter::repeat_n(set, self.graph.span(state).len());
        let values: Values = by_state.iter().enumerate().flat_map(spread).collect();
        if self.remembered.len() * values.len() > tuning::REMEMBERED_POSITIONS {
            self.remembered.clear();
        }
        self.remembered.push((atom.clone(), bound, values.clone()));
        Ok(values)
    }

    /// By state, as are the results of the next three.
    fn satisfying(&mut self, term: &Term) -> Result<Vec<Set>> {
        let (mut sets, mut slots) = (vec![Set::FALSE; self.reached.len()], Vec::new());
        for state in (0..sets.len()).filter(|&state| !self.graph.span(state).is_empty()) {
            self.limits.tick(state)?;
            self.explored.graph().write_slots(StateId::new(state), &mut slots);
            sets[state] = self.splitter.satisfying(term, &slots)?;
        }
        Ok(sets)
    }

    fn with_position(&mut self, condition: &Formula, bound: Bound) -> Result<Vec<Set>> {
        let values = self.values(condition, bound)?;
        (0..self.reached.len()).map(|state| self.products_with(&values, self.graph.span(state))).collect()
    }

    fn ended(&mut self) -> Result<Vec<Set>> {
        let mut sets = self.with_position(&Formula::On(StepTest::Any).negated(), Bound::Surely)?;
        for (state, stuck) in sets.iter_mut().enumerate().filter(|(_, stuck)| **stuck != Set::FALSE) {
            let is_final =
                self.splitter.space.function(&self.explored.graph().final_when(StateId::new(state)))?;
            *stuck = self.splitter.space.and(*stuck, is_final)?;
        }
        Ok(sets)
    }

    fn leading_to(&mut self, goal: &Formula, bound: Bound) -> Result<Vec<Set>> {
        let mut sets = self.with_position(goal, bound)?;
        if bound == Bound::Perhaps {
            let at_edge = self.explored.graph().states().filter(|&state| self.explored.is_at_edge(state));
            at_edge.for_each(|state| sets[state.index()] = self.reached[state.index()]);
        }
        let (reversed, mut queue) =
            (self.reversed.get_or_insert_with(|| self.graph.reversed()), Worklist::of(&sets));
        reversed.spread(
            &mut sets,
            &mut queue,
            |state| self.reached[state],
            &mut self.splitter.space,
            self.limits,
        )?;
        Ok(sets)
    }
}
