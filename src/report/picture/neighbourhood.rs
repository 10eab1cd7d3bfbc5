//! The part of a model that a picture has room for.

use hashbrown::{HashMap, HashSet};

use crate::model::{Modality, StateGraph, StateId, Transition};

/// How many states a picture has.
#[derive(Clone, Copy, Debug)]
pub(super) struct Room {
    /// A model with no more than this is drawn whole.
    pub whole: usize,
    /// Of a larger one, this many are drawn.
    pub part: usize,
    /// If that is too wide to take in, fewer are, but not fewer than this.
    pub least: usize,
}

/// Some states, and transitions among them.
pub(super) struct Neighbourhood {
    pub states: Vec<StateId>,
    /// The transitions of each pair of states. The pairs that matter most come first.
    pub arrows: Vec<Vec<Transition>>,
}

impl Neighbourhood {
    /// The states nearest to `focus`, of which the first matter most. The `wanted` transitions come
    /// before all others.
    pub fn new(
        graph: &StateGraph,
        modalities: &[Modality],
        focus: &[StateId],
        wanted: &[Transition],
        room: Room,
    ) -> Self {
        let ends = |step: &Transition| (step.source, step.target);
        let pairs = || graph.transitions().map(|step| ends(&step)).collect::<HashSet<_>>().len();
        let is_whole = graph.states().len() <= room.whole && pairs() <= 3 * room.whole;
        let (most_states, most_arrows) = if is_whole {
            (room.whole, usize::MAX)
        } else {
            (room.part, (wanted.len().min(room.part) + 3 * room.part / 2).max(8))
        };
        let mut search = Search { most: most_states, ..Search::default() };
        for &state in focus.iter() {
            search.add(state);
        }
        let (centres, is_live) = (search.states.clone(), |step: &Transition| {
            modalities[step.guard.index()] != Modality::Prohibited
        });

        if !is_whole {
            // Some ways in and out of each centre, and then depth, say more than all that one hub offers.
            for &centre in &centres {
                let leaving = graph.outgoing(centre).filter(is_live).map(|step| (step, step.target));
                search.follow(leaving, (room.part / 3).max(1));
            }
            let is_arriving =
                |step: &Transition| step.target != graph.initial() && centres.contains(&step.target);
            let arriving = graph.transitions().filter(|step| is_live(step) && is_arriving(step));
            search.follow(arriving.map(|step| (step, step.source)), (room.part / 4).max(1));
            search.spread(graph, is_live, 2);
        }
        search.spread(graph, |step| is_whole || is_live(step), usize::MAX);
        search.spread(graph, |_| true, usize::MAX);
        if is_whole {
            for state in graph.states() {
                if search.add(state) {
                    search.spread(graph, |_| true, usize::MAX);
                }
            }
        }

        let Search { states, known, tree, .. } = search;
        let is_inside = |step: &Transition| known.contains(&step.source) && known.contains(&step.target);
        let inside: Vec<_> =
            states.iter().flat_map(|&state| graph.outgoing(state)).filter(is_inside).collect();
        let mut places = HashMap::new();
        let telling = wanted.iter().filter(|step| is_inside(step)).chain(&tree);
        for step in telling.chain(inside.iter().filter(|step| is_live(step))).chain(&inside) {
            let next = places.len();
            if next < most_arrows {
                places.entry(ends(step)).or_insert(next);
            }
        }
        let mut arrows = vec![Vec::new(); places.len()];
        for step in inside {
            if let Some(&place) = places.get(&ends(&step)) {
                arrows[place].push(step);
            }
        }
        Self { states, arrows }
    }
}

/// A breadth-first search that stops at `most` states.
#[derive(Default)]
struct Search {
    most: usize,
    states: Vec<StateId>,
    known: HashSet<StateId>,
    /// The transitions by which states were found.
    tree: Vec<Transition>,
}

impl Search {
    fn add(&mut self, state: StateId) -> bool {
        let is_new = self.states.len() < self.most && self.known.insert(state);
        if is_new {
            self.states.push(state);
        }
        is_new
    }

    /// Adds up to `fan` new states, each with the transition that joins it to a known one.
    fn follow(&mut self, steps: impl Iterator<Item = (Transition, StateId)>, fan: usize) {
        let found: Vec<_> = steps.filter(|&(_, state)| self.add(state)).take(fan).collect();
        self.tree.extend(found.into_iter().map(|(step, _)| step));
    }

    fn spread(&mut self, graph: &StateGraph, allows: impl Fn(&Transition) -> bool, fan: usize) {
        let mut next = 0;
        while let Some(&state) = self.states.get(next) {
            self.follow(graph.outgoing(state).filter(&allows).map(|step| (step, step.target)), fan);
            next += 1;
        }
    }
}
