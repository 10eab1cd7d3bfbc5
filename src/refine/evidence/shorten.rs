//! Taking needless hidden steps out of a run that was found on demand.
//!
//! Such a run is the shortest only among the states that the search came through. Two things give it better
//! ones. Hidden steps are left out, many at once and then fewer, wherever the other steps can still be taken
//! and still show the counterexample (delta debugging): first all that have one name, and then by position.
//! And states are explored breadth first: first by the hidden steps that are left, and then by all. Each
//! stage has a budget, and the run is the shortest among what they find.

use hashbrown::{HashMap, HashSet};

use super::confirm::Observer;
use super::variant::{States, Variant};
use super::{Counterexample, Evidence, Grounds};
use crate::distinct::once_each;
use crate::features::Product;
use crate::model::run::{Path, Route};
use crate::model::{Action, ActionId, ActionKind, Explorer, Run, StateId, Transition};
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
            kept: HashSet::new(),
            longest_livelock: 0,
            steps_left: usize::MAX,
        };
        let path = shortener.adopt(run, &Variant::new(graph, product).within(Some(found_states)))?;
        let path = shortener.without_needless_names(path);
        let names = shortener.hidden_names(&path);
        let path = shortener.explore_breadth_first(path, Some(&names.into_iter().collect()), limits);
        let path = shortener.without_needless_steps(path);
        let path = shortener.explore_breadth_first(path, None, limits);
        let mut states = shortener.kept;
        states.extend(path.steps.iter().flatten().map(|step| step.target).chain([path.start]));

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
    /// The states among which the new run will be looked for. All are expanded.
    kept: HashSet<StateId>,
    /// The states of the livelocks in which the first run is at rest. Larger ones are not looked for.
    longest_livelock: usize,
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
            self.kept.insert(state);
            self.longest_livelock += 1;
        }
        Some(path)
    }

    fn name_of(&self, step: Transition) -> &Action {
        self.explorer.graph().unhidden_action(step.id)
    }

    fn hidden_names(&self, path: &Path) -> Vec<Action> {
        let hidden = path.steps.iter().flatten().filter(|step| step.action == ActionId::TAU);
        once_each(hidden.map(|&step| self.name_of(step))).cloned().collect()
    }

    fn without_needless_names(&mut self, path: Path) -> Path {
        self.minimised(path, |shortener, path| {
            let names = shortener.hidden_names(path);
            let numbers: HashMap<_, _> = names.iter().zip(0..).collect();
            let number = |step: Transition| numbers.get(shortener.name_of(step)).copied();
            path.steps.iter().map(|step| step.filter(is_hidden).and_then(number)).collect()
        })
    }

    fn without_needless_steps(&mut self, path: Path) -> Path {
        self.minimised(path, |_, path| {
            let mut numbers = 0..;
            path.steps.iter().map(|step| step.filter(is_hidden).and_then(|_| numbers.next())).collect()
        })
    }

    /// `path` without the groups of hidden steps that it does not need. `groups_of` numbers the group of each.
    fn minimised(&mut self, mut path: Path, groups_of: fn(&Self, &Path) -> Vec<Option<usize>>) -> Path {
        self.steps_left = tuning::STEPS_TO_DROP_HIDDEN_STEPS;
        let count = |groups: &[Option<usize>]| groups.iter().flatten().max().map_or(0, |last| last + 1);
        let mut groups = groups_of(self, &path);
        let mut stride = count(&groups).next_power_of_two();
        while stride > 0 && self.steps_left > 0 {
            let (length, mut first) = (path.steps.len(), 0);
            while first < count(&groups) && self.steps_left > 0 {
                let is_dropped =
                    |at: usize| groups[at].is_some_and(|it| (first..first + stride).contains(&it));
                match self.without(&path, is_dropped).filter(|shorter| self.shows(shorter)) {
                    Some(shorter) => (groups, path) = (groups_of(self, &shorter), shorter),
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

    /// `path` without the dropped steps, and without the later hidden ones that needed them. `None` if a visible
    /// step needed them.
    fn without(&mut self, path: &Path, is_dropped: impl Fn(usize) -> bool) -> Option<Path> {
        let first = (0..path.steps.len()).find(|&at| is_dropped(at))?;
        self.steps_left = self.steps_left.checked_sub(first)?;
        let mut shorter = Path { steps: path.steps[..first].to_vec(), ..*path };
        let mut state = shorter.end();
        for at in (first..path.steps.len()).filter(|&at| !is_dropped(at)) {
            let Some(old) = path.steps[at] else {
                shorter.steps.push(None);
                continue;
            };
            let steps = self.successors(state)?;
            match self.most_like(old, &steps) {
                Some(new) => {
                    shorter.steps.push(Some(new));
                    state = new.target;
                }
                None if is_hidden(&old) => {}
                None => return None,
            }
        }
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
    fn shows(&mut self, path: &Path) -> bool {
        let (found, end) = (self.found, path.end());
        let mut resting =
            (0..path.steps.len()).filter(|&at| path.steps[at].is_none()).map(|at| path.state_after(at));
        if self.successors(end).is_none()
            || !resting.all(|it| self.is_seen(it, |own, states| own.quiescent(&states)))
        {
            return false;
        }
        if found.evidence == Evidence::Divergence {
            let mut hidden = path.steps.iter().rev().map_while(|step| step.filter(is_hidden));
            return hidden.any(|step| step.source == end);
        }
        found.ends_anywhere() || self.is_seen(end, |own, states| found.ends_among(own, states))
    }

    /// Whether `observed` keeps `state`. To tell a livelock, that takes the states that hidden steps lead to.
    fn is_seen(&mut self, state: StateId, observed: impl Fn(Observer, States) -> States) -> bool {
        let (mut closure, mut stack) = (HashSet::<_>::from_iter([state]), vec![state]);
        while let Some(next) = stack.pop() {
            let Some(steps) = self.successors(next).filter(|_| closure.len() <= self.longest_livelock + 1)
            else {
                return false;
            };
            stack.extend(
                steps.into_iter().filter(is_hidden).map(|step| step.target).filter(|&it| closure.insert(it)),
            );
        }
        let variant = Variant::with_guards(self.explorer.graph(), self.holds.clone());
        let is_seen = !observed(Observer::of(&variant, self.found.relation), [state].into()).is_empty();
        if is_seen {
            self.kept.extend(closure);
        }
        is_seen
    }

    /// Expands and keeps the states along the visible steps of `path`, the nearest first. Hidden steps must have
    /// one of the `names`, if those are given. Returns the shortest path that it knows then.
    fn explore_breadth_first(
        &mut self,
        path: Path,
        names: Option<&HashSet<Action>>,
        limits: &Limits,
    ) -> Path {
        let budget =
            names.map_or(tuning::STEPS_FOR_A_SHORTEST_RUN, |_| tuning::STEPS_TO_REORDER_HIDDEN_STEPS);
        self.steps_left = budget;
        let moves = path.steps.iter().map(|step| step.map(|step| step.action));
        let moves = Vec::from_iter(moves.filter(|&next| next != Some(ActionId::TAU)));
        // Quiescence is not looked at here, so the first way to the end may be no way at all.
        let (may_stop, ends_anywhere, end) = (!moves.contains(&None), self.found.ends_anywhere(), path.end());
        let admits = |done, state| done < moves.len() || may_stop && (ends_anywhere || state == end);
        let route = Route { starts: &[path.start], moves: &moves, is_weak: true, admits: &admits };
        let expand = |state| {
            let Some(mut steps) = self.successors(state) else { return Vec::new() };
            self.kept.insert(state);
            steps.retain(|step| {
                !is_hidden(step) || names.is_none_or(|names| names.contains(self.name_of(*step)))
            });
            steps
        };
        let Ok(Some(shortest)) = route.shortest(expand, limits) else { return path };
        self.steps_left = budget;
        if self.shows(&shortest) { shortest } else { path }
    }
}

fn is_hidden(step: &Transition) -> bool {
    step.action == ActionId::TAU
}
