//! The search for the situations that some valid product can reach, and the steps between them.

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use super::machine::Machine;
use super::run::{Run, Situation};
use crate::features::{Expr, FeatureModel, Scope, Set, Space};
use crate::model::OriginId;
use crate::model::step_text::StepText;
use crate::{Error, ErrorKind, Limit, Limits, Result};

/// Unless `--max-states` is given, a diagram may be in this many situations.
const SITUATIONS: usize = 500_000;
/// Steps are limited too: to this many for each situation that may be stored.
const STEPS_PER_SITUATION: usize = 20;

/// What a step does, wherever it starts.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Reaction<'a> {
    pub action: &'a str,
    pub guard: Expr,
    pub outputs: Vec<&'a str>,
    pub origins: Vec<OriginId>,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub source: usize,
    pub reaction: usize,
    pub target: usize,
    /// The position of its text in [`Graph::texts`].
    pub text: u32,
}

/// The first node is where the machine starts.
#[derive(Default)]
pub(super) struct Graph<'a> {
    /// The first has no situation if there are several to start in, or outputs come before.
    pub nodes: Vec<Option<Rc<Situation>>>,
    pub reactions: Vec<Reaction<'a>>,
    pub steps: Vec<Step>,
    /// The distinct texts of the steps. The first is empty.
    pub texts: Vec<StepText>,
    /// The text of the effects with which the machine starts.
    pub start_effect: String,
    /// The links that every product takes as the machine starts.
    pub start: Vec<OriginId>,
    /// The products in which the machine ends as it starts, one condition for each way to do so.
    pub ends_at_start: Vec<Expr>,
    /// The nodes that were not explored, and the limit that stopped the search.
    pub frontier: Option<(Vec<usize>, Error)>,
}

struct Search<'a, 'f> {
    machine: &'a Machine,
    limits: Limits,
    space: Space<'f>,
    graph: Graph<'a>,
    nodes: HashMap<Rc<Situation>, usize>,
    reactions: HashMap<Reaction<'a>, usize>,
    /// The position of each text, by the texts of its guards and of its effects.
    texts: HashMap<[Vec<&'a str>; 2], u32>,
    /// For each reaction, its guard.
    guards: Vec<Set>,
    /// For each node, the products that reach it, and where its steps are once it is explored.
    reached: Vec<Set>,
    spans: Vec<Option<Range<usize>>>,
}

/// With `partial`, reaching the limit on states ends the search and is no error.
pub(super) fn explore<'a>(
    machine: &'a Machine,
    features: &FeatureModel,
    limits: &Limits,
    partial: bool,
) -> Result<Graph<'a>> {
    let guards =
        machine.chart.links.iter().flat_map(|link| [&link.label.guard.possible, &link.label.guard.certain]);
    let mut search = Search {
        machine,
        limits: limits.with_default_max_states(SITUATIONS),
        space: Space::new(features, &Scope::all(), guards, limits)?,
        graph: Graph { texts: vec![StepText::default()], ..Graph::default() },
        nodes: HashMap::new(),
        reactions: HashMap::new(),
        texts: HashMap::new(),
        guards: Vec::new(),
        reached: Vec::new(),
        spans: Vec::new(),
    };
    search.start()?;
    match search.spread(partial) {
        Err(limit) if partial && limit.kind() == ErrorKind::Limit(Limit::MaxStates) => {
            let unexplored = (0..search.spans.len()).filter(|&node| search.spans[node].is_none());
            search.graph.frontier = Some((unexplored.collect(), limit));
        }
        outcome => outcome?,
    }
    Ok(search.graph)
}

impl<'a> Search<'a, '_> {
    /// Starting is no step. What the machine does first is done from the first node.
    fn start(&mut self) -> Result<()> {
        let machine = self.machine;
        let (mut runs, mut started, mut is_determined) = (Vec::new(), Set::FALSE, true);
        for run in machine.start()? {
            let products = self.space.of(&Expr::all(run.possible.iter().cloned()));
            if !self.space.is_empty(products)? {
                is_determined &= !self.space.meet(started, products)?;
                started = self.space.or(started, products);
                runs.push(run);
            }
        }
        let is_sure = runs.len() == 1 && self.space.is_subset(self.space.valid(), started)?;
        self.graph.start = if is_sure { runs[0].origins.clone() } else { Vec::new() };
        let is_plain = is_sure && runs[0].outputs.is_empty();
        self.add_node(is_plain.then(|| runs[0].at.clone()));
        self.reached[0] = Set::TRUE;
        if is_determined {
            self.graph.start_effect = take_effect_texts(&mut runs);
        }
        let mut steps = Vec::new();
        for mut run in runs {
            if !is_determined {
                steps.push(("tau", run));
            } else if !run.outputs.is_empty() {
                steps.push((run.outputs.remove(0), run));
            } else {
                let ended = machine.ended_when(&run.at);
                if ended != Expr::False {
                    self.graph.ends_at_start.push(Expr::all(run.possible.iter().cloned().chain([ended])));
                }
                for (action, mut step) in machine.steps(&run.at)? {
                    step.possible.splice(..0, run.possible.iter().cloned());
                    step.origins.extend(&run.origins);
                    steps.push((action, step));
                }
            }
        }
        self.add_steps(0, steps);
        Ok(())
    }

    /// Breadth first. If the search `may_stop`, what follows a link that was not taken before comes first.
    fn spread(&mut self, may_stop: bool) -> Result<()> {
        let mut taken = vec![!may_stop; self.machine.chart.links.len()];
        let (mut queue, mut waiting, mut visits) = (VecDeque::from([0]), HashSet::<_>::from([0]), 0);
        while let Some(node) = queue.pop_front() {
            waiting.remove(&node);
            for at in self.steps_of(node)? {
                visits += 1;
                self.limits.tick(visits)?;
                let Step { reaction, target, .. } = self.graph.steps[at];
                let (before, arriving) =
                    (self.reached[target], self.space.and(self.reached[node], self.guards[reaction]));
                if before == Set::FALSE && !self.space.meet(arriving, self.space.valid())? {
                    continue;
                }
                self.reached[target] = self.space.or(before, arriving);
                let origins = self.graph.reactions[reaction].origins.iter();
                if origins.filter(|origin| !std::mem::replace(&mut taken[origin.index()], true)).count() > 0 {
                    queue.push_front(target);
                } else if self.reached[target] != before && waiting.insert(target) {
                    queue.push_back(target);
                }
            }
        }
        self.space.bdd.check()
    }

    fn steps_of(&mut self, node: usize) -> Result<Range<usize>> {
        if let (None, Some(at)) = (&self.spans[node], &self.graph.nodes[node]) {
            let most = self.limits.max_states.max(SITUATIONS).saturating_mul(STEPS_PER_SITUATION);
            let help = "split the diagram's parallel regions among several models, or raise --max-states";
            if self.graph.steps.len() > most {
                return Err(Limit::MaxStates
                    .reached()
                    .with_message(format!("the diagram has more than {most} steps"))
                    .with_help(help));
            }
            self.limits.check_states(self.graph.nodes.len()).map_err(|limit| limit.with_help(help))?;
            let steps = self.machine.steps(at)?;
            self.add_steps(node, steps);
        }
        Ok(self.spans[node].clone().unwrap_or_default())
    }

    /// A step that no product can take is left out, unless footprints need a feature that it names.
    fn add_steps(&mut self, source: usize, steps: Vec<(&'a str, Run<'a>)>) {
        let first = self.graph.steps.len();
        let steps: Vec<_> = steps
            .into_iter()
            .map(|(action, run)| (self.reaction(action, &run), self.text(&run), run.at))
            .collect();
        let (mut named, mut used) = (HashSet::new(), HashSet::new());
        for &(reaction, ..) in steps.iter().filter(|step| self.guards[step.0] != Set::FALSE) {
            let Reaction { action, guard, origins, .. } = &self.graph.reactions[reaction];
            named.extend(guard.features().map(|feature| (*action, feature.clone())));
            used.extend(origins.iter().copied());
        }
        for (reaction, text, at) in steps {
            let Reaction { action, guard, origins, .. } = &self.graph.reactions[reaction];
            let is_telling = || {
                guard.features().any(|feature| !named.contains(&(*action, feature.clone())))
                    || origins.iter().any(|origin| !used.contains(origin))
            };
            if self.guards[reaction] != Set::FALSE || is_telling() {
                let target = self.nodes.get(&at).copied().unwrap_or_else(|| self.add_node(Some(at)));
                self.graph.steps.push(Step { source, reaction, target, text });
            }
        }
        self.spans[source] = Some(first..self.graph.steps.len());
    }

    fn add_node(&mut self, at: Option<Situation>) -> usize {
        let (node, at) = (self.graph.nodes.len(), at.map(Rc::new));
        self.nodes.extend(at.clone().map(|at| (at, node)));
        self.graph.nodes.push(at);
        self.reached.push(Set::FALSE);
        self.spans.push(None);
        node
    }

    fn text(&mut self, run: &Run<'a>) -> u32 {
        let links = &self.machine.chart.links;
        let guards =
            run.origins.iter().filter_map(|origin| links[origin.index()].label.guard.text.as_deref());
        let mut guards = Vec::from_iter(guards);
        if guards.is_empty() && run.texts.is_empty() {
            return 0;
        }
        // The guards of a step hold together, so the order in which they were drawn means nothing.
        guards.sort_unstable();
        guards.dedup();
        *self.texts.entry([guards, run.texts.clone()]).or_insert_with_key(|[guards, effects]| {
            self.graph.texts.push(StepText { guard: guards.join(" & "), effect: effects.join("; ") });
            self.graph.texts.len() as u32 - 1
        })
    }

    fn reaction(&mut self, action: &'a str, run: &Run<'a>) -> usize {
        let guard = Expr::all(once_each(&run.possible).cloned());
        let origins = once_each(&run.origins).copied().collect();
        let reaction = Reaction { action, guard, outputs: run.outputs.clone(), origins };
        *self.reactions.entry(reaction).or_insert_with_key(|reaction| {
            self.guards.push(self.space.function(&reaction.guard));
            self.graph.reactions.push(reaction.clone());
            self.guards.len() - 1
        })
    }
}

/// Takes the text of the effects out of the `runs` by which a machine starts, since these are no steps.
fn take_effect_texts(runs: &mut [Run]) -> String {
    let depends_on_product = runs.len() > 1;
    let take = |run: &mut Run| {
        let text = std::mem::take(&mut run.texts).join("; ");
        if depends_on_product {
            format!("[{}] {text}", Expr::all(run.possible.iter().cloned()))
        } else {
            text
        }
    };
    Vec::from_iter(runs.iter_mut().filter(|run| !run.texts.is_empty()).map(take)).join("; ")
}

fn once_each<T: Eq + std::hash::Hash>(items: &[T]) -> impl Iterator<Item = &T> {
    let mut seen = HashSet::new();
    items.iter().filter(move |item| items.len() == 1 || seen.insert(*item))
}
