//! Taking needless hidden steps out of a run that was found on demand.
//!
//! Such a run is the shortest only among the states that the search came through. Two things give it better
//! ones. Hidden steps are left out, many at once and then fewer, wherever the other steps can still be taken
//! and still show the counterexample (delta debugging; Zeller and Hildebrandt, 2002). Then the states near
//! the start are explored breadth first. Each has a budget, and the run is the shortest among what they find.

use std::ops::Range;

use hashbrown::HashSet;

use super::confirm::Observer;
use super::variant::Variant;
use super::{Counterexample, Evidence, Grounds};
use crate::features::Product;
use crate::model::run::{Path, Route};
use crate::model::{ActionId, ActionKind, Explorer, Run, StateId, Transition};
use crate::{Limits, tuning};

impl Counterexample {
    /// The same with a shorter run, if one is found. `products` are those of the two models.
    pub(in crate::refine) fn shortened(self, products: [&Product; 2], limits: &Limits) -> Self {
        let length = |found: &Self| found.run.as_ref().map_or(usize::MAX, |run| run.steps.len());
        let shorter =
            self.better_grounds(products, limits).map(|it| it.locate(self.clone(), products, limits));
        shorter.filter(|shorter| length(shorter) < length(&self)).unwrap_or(self)
    }

    /// `None` also if a limit is reached, or a step goes wrong, in states that the verdict does not rest on.
    fn better_grounds(&self, products: [&Product; 2], limits: &Limits) -> Option<Grounds> {
        let (grounds, run, side) = (self.grounds.as_ref()?, self.run.as_ref()?, usize::from(self.reversed));
        let found_states = grounds.runs[side].as_ref()?;
        if !self.relation.is_weak() || !run.steps.iter().any(|step| step.is_hidden()) {
            return None;
        }
        let (graph, product) = (&grounds.graphs[side], products[side]);
        let mut shortener = Shortener {
            found: self,
            explorer: Explorer::of_product(graph.model(), product, limits).ok()?,
            product,
            holds: Vec::new(),
            livelocks: HashSet::new(),
            steps_left: usize::MAX,
        };
        let path = shortener.adopt(run, &Variant::new(graph, product).within(Some(found_states)))?;
        let path = shortener.without_needless_steps(path);
        let mut states = shortener.explore_breadth_first(&path, limits);
        states.extend(path.steps.iter().flatten().map(|step| step.target).chain([path.start]));
        states.extend(shortener.livelocks);

        let mut better = Grounds::of_trace(grounds.graphs.clone());
        better.graphs[side] = shortener.explorer.into_part();
        better.runs[side] = Some(states);
        Some(better)
    }
}

struct Shortener<'a> {
    found: &'a Counterexample,
    explorer: Explorer<'a>,
    product: &'a Product,
    /// By `GuardId`.
    holds: Vec<bool>,
    /// The states of the livelocks in which the first run is at rest.
    livelocks: HashSet<StateId>,
    /// How many more transitions may be looked at.
    steps_left: usize,
}

impl Shortener<'_> {
    /// The product's transitions from `state`, unless the budget is spent or the state cannot be expanded.
    fn successors(&mut self, state: StateId) -> Option<Vec<Transition>> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let Ok(graph) = self.explorer.expand(state) else {
            self.steps_left = 0;
            return None;
        };
        self.steps_left = self.steps_left.saturating_sub(graph.outgoing(state).len());
        let new_guards = &graph.guards()[self.holds.len()..];
        self.holds.extend(new_guards.iter().map(|guard| self.product.satisfies(guard)));
        Some(graph.outgoing(state).filter(|step| self.holds[step.guard.index()]).collect())
    }

    /// `run`, which is one of `old`, in the states of this explorer.
    fn adopt(&mut self, run: &Run, old: &Variant) -> Option<Path> {
        let mut path = Path { start: self.explorer.graph().initial(), steps: Vec::new(), loop_start: None };
        let (mut old_state, mut resting) = (old.graph.initial(), Vec::new());
        for step in &run.steps {
            let Some(transition) = step.transition else {
                resting.push(old_state);
                path.steps.push(None);
                continue;
            };
            old_state = transition.target;
            let (steps, target) =
                (self.successors(path.end())?, self.explorer.copy_state(old.graph, old_state));
            let action = self.explorer.graph().action_id(&step.observed)?;
            path.steps
                .push(Some(steps.into_iter().find(|new| (new.action, new.target) == (action, target))?));
        }
        self.successors(path.end())?;
        resting.extend(self.found.livelock.then_some(old_state));
        for state in old.closure(resting.into_iter().filter(|&state| !old.is_stable(state)).collect()) {
            let state = self.explorer.copy_state(old.graph, state);
            self.successors(state)?;
            self.livelocks.insert(state);
        }
        Some(path)
    }

    fn without_needless_steps(&mut self, mut path: Path) -> Path {
        self.steps_left = tuning::STEPS_TO_DROP_HIDDEN_STEPS;
        let mut stride = path.steps.len().next_power_of_two();
        while stride > 0 && self.steps_left > 0 {
            let (length, mut first) = (path.steps.len(), 0);
            while first < path.steps.len() && self.steps_left > 0 {
                let dropped = first..path.steps.len().min(first + stride);
                match self.without(&path, dropped).filter(|shorter| self.shows(shorter)) {
                    Some(shorter) => path = shorter,
                    None => first += stride,
                }
            }
            // A step that is gone may have been the only one to need an earlier step.
            if stride > 1 || path.steps.len() == length {
                stride /= 2;
            }
        }
        path
    }

    /// `path` without the hidden steps among the `dropped`, and without the later ones that needed them.
    /// `None` if there are none, or a visible step needed them.
    fn without(&mut self, path: &Path, dropped: Range<usize>) -> Option<Path> {
        let is_hidden = |step: &Option<Transition>| step.is_some_and(|step| step.action == ActionId::TAU);
        if !path.steps[dropped.clone()].iter().any(is_hidden) {
            return None;
        }
        let mut shorter = Path { steps: path.steps[..dropped.start].to_vec(), ..*path };
        let mut state = shorter.end();
        for (at, step) in path.steps.iter().enumerate().skip(dropped.start) {
            match step {
                None => shorter.steps.push(None),
                Some(_) if is_hidden(step) && dropped.contains(&at) => {}
                &Some(old) => {
                    let steps = self.successors(state)?;
                    match self.most_like(old, &steps) {
                        Some(new) => {
                            shorter.steps.push(Some(new));
                            state = new.target;
                        }
                        None if is_hidden(step) => {}
                        None => return None,
                    }
                }
            }
        }
        self.successors(state)?;
        Some(shorter)
    }

    /// The one of `steps` that takes the lines of `old`, or else one with its name.
    fn most_like(&self, old: Transition, steps: &[Transition]) -> Option<Transition> {
        let graph = self.explorer.graph();
        let name = graph.unhidden_action(old.id);
        let mut named =
            steps.iter().filter(|new| new.action == old.action && graph.unhidden_action(new.id) == name);
        let same = named.clone().find(|new| graph.origins(new.id).eq(graph.origins(old.id)));
        same.or_else(|| named.next().filter(|_| name.kind() != ActionKind::Internal)).copied()
    }

    /// Whether `path`, which has the right visible steps, shows the counterexample.
    fn shows(&self, path: &Path) -> bool {
        let variant = Variant::with_guards(self.explorer.graph(), self.holds.clone());
        let mut resting =
            (0..path.steps.len()).filter(|&at| path.steps[at].is_none()).map(|at| path.state_after(at));
        if !resting.all(|state| variant.is_quiescent(state) || self.livelocks.contains(&state)) {
            return false;
        }
        let end = path.end();
        if self.found.evidence == Evidence::Divergence {
            let hidden =
                path.steps.iter().rev().map_while(|step| step.filter(|it| it.action == ActionId::TAU));
            return hidden.map(|step| step.source).any(|state| state == end);
        }
        let own = Observer::of(&variant, self.found.relation);
        self.found.ends_anywhere()
            || self.found.livelock && self.livelocks.contains(&end)
            || variant.is_stable(end) && !self.found.ends_among(own, [end].into()).is_empty()
    }

    /// Expands the states along the visible steps of `path`, the nearest first, and returns them.
    fn explore_breadth_first(&mut self, path: &Path, limits: &Limits) -> HashSet<StateId> {
        self.steps_left = tuning::STEPS_FOR_A_SHORTEST_RUN;
        let moves = path.steps.iter().map(|step| step.map(|step| step.action));
        let moves = Vec::from_iter(moves.filter(|&next| next != Some(ActionId::TAU)));
        // Where states are observed, only the definitions can tell which way will do.
        let is_first_best = self.found.ends_anywhere() && !moves.contains(&None);
        let admits = |done, _| done < moves.len() || is_first_best;
        let route = Route { starts: &[path.start], moves: &moves, is_weak: true, admits: &admits };
        let mut expanded = HashSet::new();
        let mut expand = |state| {
            let steps = self.successors(state);
            expanded.extend(steps.as_ref().map(|_| state));
            steps.unwrap_or_default()
        };
        if let Ok(Some(shortest)) = route.shortest(&mut expand, limits) {
            expand(shortest.end());
        }
        expanded
    }
}
