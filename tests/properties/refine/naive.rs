//! The relations on plain LTSs, as their definitions state them.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use refam::features::Product;
use refam::refine::Relation::{self, *};

use crate::random::Edge;

pub type Set<T> = BTreeSet<T>;
pub type Label = &'static str;

/// One product of a family. State 0 is initial.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Lts(pub Vec<(usize, Label, usize)>);

/// One thing that an observer can note.
#[derive(Clone, Debug)]
pub enum Sight {
    Step(Label),
    Quiescence,
    Stop,
    Divergence,
    Refusal(Set<Label>),
    Ready(Set<Label>),
    /// Quiescence as io-failures sees it, which a livelock shows too.
    Silence,
    /// A refusal as io-failures sees it, which a livelock can show too.
    Rest(Set<Label>),
    /// A livelock that enables nothing.
    Hang,
}

pub fn is_weak(relation: Relation) -> bool {
    !Relation::ALL[..9].contains(&relation)
}

pub fn subsets(labels: &Set<Label>) -> Vec<Set<Label>> {
    let chosen = |bits: usize| labels.iter().enumerate().filter(move |(at, _)| bits >> at & 1 == 1);
    (0..1 << labels.len()).map(|bits| chosen(bits).map(|(_, label)| *label).collect()).collect()
}

impl Lts {
    pub fn of(edges: &[Edge], product: &Product) -> Self {
        Self(
            edges
                .iter()
                .filter(|edge| product.satisfies(&edge.3))
                .map(|edge| (edge.0, edge.1, edge.2))
                .collect(),
        )
    }

    pub fn states(&self) -> Range<usize> {
        0..self.0.iter().map(|edge| edge.0.max(edge.2)).max().unwrap_or(0) + 1
    }

    pub fn steps(&self, state: usize) -> impl Iterator<Item = (Label, usize)> {
        self.0.iter().filter(move |edge| edge.0 == state).map(|edge| (edge.1, edge.2))
    }

    pub fn menu(&self, state: usize) -> Set<Label> {
        self.steps(state).map(|step| step.0).collect()
    }

    pub fn after(&self, states: &Set<usize>, label: &str) -> Set<usize> {
        self.0.iter().filter(|edge| edge.1 == label && states.contains(&edge.0)).map(|edge| edge.2).collect()
    }

    pub fn closure(&self, states: Set<usize>) -> Set<usize> {
        let grown = &states | &self.after(&states, "tau");
        if grown == states { states } else { self.closure(grown) }
    }

    pub fn start(&self, weak: bool) -> Set<usize> {
        if weak { self.closure([0].into()) } else { [0].into() }
    }

    /// Whether `tau` steps lead from `state` neither to an output nor to a stable state.
    pub fn is_livelock(&self, state: usize) -> bool {
        let mut menus = self.closure([state].into()).into_iter().map(|state| self.menu(state));
        menus.all(|menu| menu.contains("tau") && !menu.iter().any(|label| label.ends_with('!')))
    }

    /// The visible actions that some number of `tau` steps lead to.
    fn offers(&self, states: &Set<usize>) -> Set<Label> {
        let menus = self.closure(states.clone()).into_iter().flat_map(|state| self.menu(state));
        menus.filter(|&label| label != "tau").collect()
    }

    /// Where the system can be once `sight` was noted.
    pub fn observe(&self, states: &Set<usize>, sight: &Sight, weak: bool) -> Set<usize> {
        let is_seen = |state: &usize| {
            let menu = self.menu(*state);
            let is_stable = !weak || !menu.contains("tau");
            match sight {
                Sight::Quiescence => is_stable && !menu.iter().any(|label| label.ends_with('!')),
                Sight::Silence => {
                    self.is_livelock(*state) || is_stable && !menu.iter().any(|label| label.ends_with('!'))
                }
                Sight::Rest(refused) => {
                    (is_stable || self.is_livelock(*state))
                        && self.offers(&[*state].into()).is_disjoint(refused)
                }
                Sight::Hang => self.is_livelock(*state) && self.offers(&[*state].into()).is_empty(),
                Sight::Stop => menu.is_empty(),
                Sight::Refusal(refused) => is_stable && menu.is_disjoint(refused),
                Sight::Ready(ready) => is_stable && menu == *ready,
                _ => !self.states().fold([*state].into(), |states, _| self.after(&states, "tau")).is_empty(),
            }
        };
        match sight {
            Sight::Step(label) if weak => self.closure(self.after(states, label)),
            Sight::Step(label) => self.after(states, label),
            _ => states.iter().copied().filter(is_seen).collect(),
        }
    }

    pub fn shows(&self, sights: &[Sight], weak: bool) -> bool {
        !sights.iter().fold(self.start(weak), |states, sight| self.observe(&states, sight, weak)).is_empty()
    }
}

/// What `relation` notes of a state, without moving on.
pub fn decorations(relation: Relation, labels: &Set<Label>) -> Vec<Sight> {
    let refusals = subsets(labels).into_iter().map(Sight::Refusal);
    match relation {
        CompletedTrace => vec![Sight::Stop],
        Failures | FailureTrace | WeakFailures => refusals.collect(),
        FailuresDivergences => refusals.chain([Sight::Divergence]).collect(),
        Ready | ReadyTrace | WeakReady => subsets(labels).into_iter().map(Sight::Ready).collect(),
        _ => Vec::new(),
    }
}

/// The fewest steps in an observation of `own` that `other` forbids.
fn shortest(own: &Lts, other: &Lts, relation: Relation) -> Option<usize> {
    let (weak, ioco) = (is_weak(relation), matches!(relation, Ioco | Uioco));
    let labels =
        own.0.iter().chain(&other.0).map(|edge| edge.1).filter(|&label| !weak || label != "tau").collect();
    let decorations = decorations(relation, &labels);
    let (mut queue, mut seen) = (VecDeque::from([(own.start(weak), other.start(weak), 0)]), Set::new());
    while let Some((mine, yours, length)) = queue.pop_front() {
        if mine.is_empty() || !seen.insert((mine.clone(), yours.clone())) {
            continue;
        } else if yours.is_empty() {
            return Some(length);
        } else if relation == FailuresDivergences
            && !other.observe(&yours, &Sight::Divergence, true).is_empty()
        {
            continue;
        }
        let observe = |sight| (own.observe(&mine, sight, weak), other.observe(&yours, sight, weak));
        for (mine, yours) in decorations.iter().map(observe) {
            if yours.is_empty() || matches!(relation, FailureTrace | ReadyTrace) {
                queue.push_front((mine, yours, length));
            }
        }
        for &label in &labels {
            let step = Sight::Step(label);
            let next = (own.observe(&mine, &step, weak), other.observe(&yours, &step, weak));
            let may_be_refused = !other.observe(&yours, &Sight::Refusal([label].into()), true).is_empty();
            let is_unspecified = (ioco && !label.ends_with('!') && next.1.is_empty())
                || (relation == Uioco && label.ends_with('?') && may_be_refused);
            queue.extend((!is_unspecified).then_some((next.0, next.1, length + 1)));
        }
        queue
            .extend(ioco.then(|| observe(&Sight::Quiescence)).map(|(mine, yours)| (mine, yours, length + 1)));
    }
    None
}

/// The fewest steps in an observation of `own` that io-failures forbids.
fn shortest_io_failure(own: &Lts, other: &Lts) -> Option<usize> {
    let (mut queue, mut seen) = (VecDeque::from([(own.start(true), other.start(true), 0)]), Set::new());
    while let Some((mine, yours, length)) = queue.pop_front() {
        if mine.is_empty() || !seen.insert((mine.clone(), yours.clone())) {
            continue;
        } else if yours.is_empty() {
            return Some(length);
        }
        let observe = |sight: Sight| (own.observe(&mine, &sight, true), other.observe(&yours, &sight, true));
        let offered = other.offers(&yours).into_iter().filter(|label| !label.ends_with('!')).collect();
        for refused in subsets(&offered).into_iter().filter(|refused| !refused.is_empty()) {
            let (refusing, excusing) = observe(Sight::Rest(refused));
            if !refusing.is_empty() && excusing.is_empty() {
                return Some(length);
            }
        }
        let labels = own.offers(&mine).into_iter();
        let constrained = labels.filter(|label| !label.ends_with('?') || offered.contains(label));
        for (mine, yours) in constrained.map(Sight::Step).chain([Sight::Silence]).map(observe) {
            queue.push_back((mine, yours, length + 1));
        }
    }
    None
}

/// Whether `own` can hang after a trace of both after which `other` cannot.
pub fn hangs_alone(own: &Lts, other: &Lts) -> bool {
    let (mut stack, mut seen) = (vec![(own.start(true), other.start(true))], Set::new());
    while let Some((mine, yours)) = stack.pop() {
        if yours.is_empty() || !seen.insert((mine.clone(), yours.clone())) {
            continue;
        }
        let observe = |sight: Sight| (own.observe(&mine, &sight, true), other.observe(&yours, &sight, true));
        let (hanging, excusing) = observe(Sight::Hang);
        if !hanging.is_empty() && excusing.is_empty() {
            return true;
        }
        stack.extend(own.offers(&mine).into_iter().map(Sight::Step).map(observe));
    }
    false
}

/// Whether `other` can answer each step of `own` from the pair.
fn answers(
    own: &Lts,
    other: &Lts,
    (s, t): (usize, usize),
    relation: Relation,
    related: &dyn Fn(usize, usize) -> bool,
) -> bool {
    let silently = other.closure([t].into());
    own.steps(s).all(|(label, next)| match relation {
        BranchingBisimulation => {
            let via = |&middle: &usize| {
                related(s, middle) && other.after(&[middle].into(), label).iter().any(|&u| related(next, u))
            };
            (label == "tau" && related(next, t)) || silently.iter().any(via)
        }
        WeakSimulation | WeakBisimulation if label == "tau" => silently.iter().any(|&u| related(next, u)),
        WeakSimulation | WeakBisimulation => {
            other.closure(other.after(&silently, label)).iter().any(|&u| related(next, u))
        }
        _ => other.after(&[t].into(), label).iter().any(|&u| related(next, u)),
    })
}

fn simulates(own: &Lts, other: &Lts, relation: Relation) -> bool {
    let is_symmetric = matches!(relation, Bisimulation | WeakBisimulation | BranchingBisimulation);
    let mut related: Set<_> = own.states().flat_map(|s| other.states().map(move |t| (s, t))).collect();
    loop {
        let before = related.clone();
        related.retain(|&(s, t)| {
            (relation != ReadySimulation || own.menu(s) == other.menu(t))
                && answers(own, other, (s, t), relation, &|s, t| before.contains(&(s, t)))
                && (!is_symmetric || answers(other, own, (t, s), relation, &|t, s| before.contains(&(s, t))))
        });
        if related == before {
            return related.contains(&(0, 0));
        }
    }
}

/// `None` if `own` refines `other`. Else the length of a shortest counterexample, or 0 for a game.
pub fn refute(own: &Lts, other: &Lts, relation: Relation) -> Option<usize> {
    if relation.name().ends_with("simulation") {
        (!simulates(own, other, relation)).then_some(0)
    } else if relation == IoFailures {
        shortest_io_failure(own, other)
    } else {
        shortest(own, other, relation)
    }
}
