//! A flow as a transition system with no internal steps.
//!
//! This is Glushkov's construction, with conditions on products for Booleans: a state stands for
//! "just after this event", and each part of the flow knows how it can start and how it can end.

use hashbrown::HashMap;

use super::flow::{both, either, none};
use super::{Fragment, Operand, Operator, Step};
use crate::features::Expr;
use crate::{Limit, Limits, Result};

#[derive(Clone)]
pub(super) struct Move {
    pub guard: Expr,
    pub event: usize,
    pub target: usize,
}

/// The ways in which a part can end: in one of these states, or before any event.
#[derive(Clone)]
struct End {
    states: Vec<(usize, Expr)>,
    empty: Expr,
}

struct Part {
    first: Vec<Move>,
    end: End,
    /// The ends by way of a `break`.
    broken: End,
}

impl End {
    fn at_once(empty: Expr) -> Self {
        Self { states: Vec::new(), empty }
    }

    fn merge(&mut self, other: Self) {
        self.states.extend(other.states);
        self.empty = either(&self.empty, &other.empty);
    }
}

impl Part {
    /// Does nothing, in the products that satisfy `guard`.
    fn skip(guard: Expr) -> Self {
        Self { first: Vec::new(), end: End::at_once(guard), broken: End::at_once(Expr::False) }
    }

    fn or(mut self, other: Self) -> Self {
        self.first.extend(other.first);
        self.end.merge(other.end);
        self.broken.merge(other.broken);
        self
    }

    /// As seen from outside the fragment that its breaks leave.
    fn closed(mut self) -> Self {
        self.end.merge(std::mem::replace(&mut self.broken, End::at_once(Expr::False)));
        self
    }
}

struct Automaton<'a> {
    moves: Vec<Vec<Move>>,
    /// For each state, whether it is in the middle of a critical region.
    locked: Vec<bool>,
    /// How many `par` fragments are around the part that is being built.
    parallel: usize,
    size: usize,
    limits: &'a Limits,
}

/// A flow's transition system. The last state is the initial one.
pub(super) struct Graph {
    /// By state.
    pub moves: Vec<Vec<Move>>,
    /// The states in which the flow can end, each with the products in which it can.
    pub ends: HashMap<usize, Expr>,
}

pub(super) fn of(flow: &[Step], limits: &Limits) -> Result<Graph> {
    let mut automaton = Automaton { moves: Vec::new(), locked: Vec::new(), parallel: 0, size: 0, limits };
    let whole = automaton.sequence(flow)?.closed();
    let mut ends = by_state(&whole.end.states);
    ends.insert(automaton.moves.len(), whole.end.empty);
    automaton.moves.push(whole.first);
    Ok(Graph { moves: automaton.moves, ends })
}

impl Automaton<'_> {
    fn grow(&mut self, by: usize) -> Result<()> {
        Limit::ScenarioSize.spend(&mut self.size, by)?;
        self.limits.tick(self.size)
    }

    fn state(&mut self, locked: bool) -> Result<usize> {
        self.moves.push(Vec::new());
        self.locked.push(locked);
        self.limits.check_states(self.moves.len())?;
        self.grow(4).map(|()| self.moves.len() - 1)
    }

    fn both(&mut self, first: &Expr, second: &Expr) -> Result<Expr> {
        let guard = both(first, second);
        self.grow(1 + guard.features().count()).map(|()| guard)
    }

    /// Those of `moves` that can still be made under `guard`.
    fn under(&mut self, guard: &Expr, moves: &[Move]) -> Result<Vec<Move>> {
        if *guard == Expr::False {
            return Ok(Vec::new());
        }
        let mut possible = Vec::new();
        for step in moves {
            let guard = self.both(guard, &step.guard)?;
            if guard != Expr::False {
                possible.push(Move { guard, ..*step });
            }
        }
        Ok(possible)
    }

    /// Lets `moves` follow each way to `end`.
    fn follow(&mut self, end: &End, moves: &[Move]) -> Result<()> {
        for (state, guard) in &end.states {
            let moves = self.under(guard, moves)?;
            self.moves[*state].extend(moves);
        }
        Ok(())
    }

    /// The ways to `second` for a part that starts after `first`.
    fn through(&mut self, first: &End, mut second: End) -> Result<End> {
        if second.empty != Expr::False {
            for (state, guard) in first.states.iter() {
                second.states.push((*state, self.both(guard, &second.empty)?));
            }
        }
        Ok(End { states: second.states, empty: self.both(&first.empty, &second.empty)? })
    }

    fn then(&mut self, mut first: Part, second: Part) -> Result<Part> {
        self.follow(&first.end, &second.first)?;
        first.first.extend(self.under(&first.end.empty, &second.first)?);
        let mut broken = self.through(&first.end, second.broken)?;
        broken.merge(first.broken);
        Ok(Part { first: first.first, end: self.through(&first.end, second.end)?, broken })
    }

    fn sequence(&mut self, steps: &[Step]) -> Result<Part> {
        let mut whole = Part::skip(Expr::True);
        for step in steps.iter().rev() {
            let part = match step {
                Step::Message(event) => {
                    let target = self.state(false)?;
                    let end = End { states: vec![(target, Expr::True)], empty: Expr::False };
                    Part {
                        first: vec![Move { guard: Expr::True, event: *event, target }],
                        end,
                        ..Part::skip(Expr::False)
                    }
                }
                Step::Fragment(fragment) => self.fragment(fragment)?,
                Step::Reference(_) => continue,
            };
            whole = self.then(part, whole)?;
        }
        Ok(whole)
    }

    /// The operand, in the products in which it can be taken.
    fn taken(&mut self, operand: &Operand) -> Result<Part> {
        let body = self.sequence(&operand.steps)?;
        self.then(Part::skip(operand.guard.possible.clone()), body)
    }

    fn optional(&mut self, operand: &Operand) -> Result<Part> {
        Ok(self.taken(operand)?.closed().or(Part::skip(none([&operand.guard.certain]))))
    }

    fn fragment(&mut self, fragment: &Fragment) -> Result<Part> {
        let (operands, first) = (&fragment.operands, &fragment.operands[0]);
        match fragment.operator {
            Operator::Alt | Operator::Opt => {
                operands.iter().try_fold(Part::skip(fragment.skipped()), |all, operand| {
                    Ok(all.or(self.taken(operand)?.closed()))
                })
            }
            Operator::Break => {
                let body = self.taken(first)?.closed();
                Ok(Part { first: body.first, end: End::at_once(fragment.skipped()), broken: body.end })
            }
            Operator::Loop { min, max } => self.repeated(first, min, max),
            Operator::Par => {
                self.parallel += 1;
                let parts: Vec<_> =
                    operands.iter().map(|operand| self.optional(operand)).collect::<Result<_>>()?;
                self.parallel -= 1;
                parts.into_iter().try_fold(Part::skip(Expr::True), |all, part| self.interleaved([all, part]))
            }
            Operator::Critical if self.parallel > 0 => self.critical(first),
            Operator::Group | Operator::Critical => {
                operands.iter().try_fold(Part::skip(Expr::True), |all, operand| {
                    let part = self.optional(operand)?;
                    self.then(all, part)
                })
            }
            Operator::Neg => Ok(Part::skip(Expr::True)),
        }
    }

    fn repeated(&mut self, operand: &Operand, min: u32, max: Option<u32>) -> Result<Part> {
        let mut rounds = Part::skip(Expr::True);
        if max.is_none() {
            let body = self.sequence(&operand.steps)?;
            self.follow(&body.end, &body.first)?;
            let broken = self.through(&End { empty: Expr::True, ..body.end.clone() }, body.broken)?;
            rounds = rounds.or(Part { broken, ..body });
        }
        for round in (0..max.unwrap_or(min)).rev() {
            let body = self.sequence(&operand.steps)?;
            rounds =
                self.then(body, rounds)?.or(Part::skip(if round < min { Expr::False } else { Expr::True }));
        }
        let possible = &operand.guard.possible;
        Ok(self.then(Part::skip(possible.clone()), rounds)?.closed().or(Part::skip(none([possible]))))
    }

    /// Locks the operand's states. Each move that can be its last gets a twin that leaves the region.
    fn critical(&mut self, operand: &Operand) -> Result<Part> {
        let start = self.moves.len();
        let mut part = self.optional(operand)?;
        self.locked[start..].fill(true);
        let out = self.state(false)?;
        let ends = by_state(&std::mem::replace(&mut part.end.states, vec![(out, Expr::True)]));
        let goes_on =
            |state: usize| self.moves[state].iter().fold(Expr::False, |any, step| either(&any, &step.guard));
        let ways_on: HashMap<_, _> = ends.keys().map(|&state| (state, goes_on(state))).collect();
        for state in (start..out).map(Some).chain([None]) {
            let mut moves = Vec::new();
            for step in std::mem::take(state.map_or(&mut part.first, |state| &mut self.moves[state])) {
                let Some(ends_there) = ends.get(&step.target) else {
                    moves.push(step);
                    continue;
                };
                // To stay in a region that has nothing left to do would be a deadlock.
                moves.extend(self.under(&ways_on[&step.target], std::slice::from_ref(&step))?);
                moves.extend(self.under(ends_there, &[Move { target: out, ..step }])?);
            }
            *state.map_or(&mut part.first, |state| &mut self.moves[state]) = moves;
        }
        Ok(part)
    }

    fn interleaved(&mut self, parts: [Part; 2]) -> Result<Part> {
        let ends = parts.each_ref().map(|part| by_state(&part.end.states));
        let mut whole = Part::skip(self.both(&parts[0].end.empty, &parts[1].end.empty)?);
        // `None` is a side that has not started.
        let (mut known, mut pending) = (HashMap::new(), vec![([None::<usize>; 2], None)]);
        while let Some((pair, state)) = pending.pop() {
            let mut moves = Vec::new();
            for side in [0, 1] {
                if pair[1 - side].is_some_and(|other| self.locked[other]) {
                    continue;
                }
                for step in pair[side].map_or(&parts[side].first, |own| &self.moves[own]).clone() {
                    let mut next = pair;
                    next[side] = Some(step.target);
                    if !known.contains_key(&next) {
                        known.insert(next, self.state(self.locked[step.target])?);
                        pending.push((next, Some(known[&next])));
                    }
                    moves.extend(self.under(&Expr::True, &[Move { target: known[&next], ..step }])?);
                }
            }
            let Some(state) = state else {
                whole.first = moves;
                continue;
            };
            self.moves[state] = moves;
            let end =
                |side: usize| pair[side].map_or(Some(&parts[side].end.empty), |own| ends[side].get(&own));
            if let (Some(left), Some(right)) = (end(0), end(1)) {
                let guard = self.both(left, right)?;
                if guard != Expr::False {
                    whole.end.states.push((state, guard));
                }
            }
        }
        Ok(whole)
    }
}

fn by_state(ends: &[(usize, Expr)]) -> HashMap<usize, Expr> {
    let mut guards = HashMap::new();
    for (state, guard) in ends {
        let known = guards.entry(*state).or_insert(Expr::False);
        *known = either(known, guard);
    }
    guards
}
