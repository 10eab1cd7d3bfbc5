//! A chart as the description of a model, in which each output is a step of its own.

use std::sync::OnceLock;

use hashbrown::{HashMap, HashSet};

use super::commands::Translation;
use super::faults::ChartMutations;
use super::focus::Focus;
use super::machine::{Arrow, Machine};
use super::names::Names;
use super::run::Run;
use super::start::Start;
use super::state::State;
use super::{Effect, Link, Vertex, VertexId, VertexKind};
use crate::features::{Expr, FeatureModel, Product, Scope, Set, Space};
use crate::model::commands::AsCommands;
use crate::model::compose::Term;
use crate::model::control::{ControlGraph, Position};
use crate::model::description::{Description, KnownLabels, Label, Request, Steps, Successors};
use crate::model::diagram::Chart;
use crate::model::fault::{Fault, Mutations};
use crate::model::outline::{Outline, Written};
use crate::model::schematic::Schematic;
use crate::model::step_text::{StepText, canonical};
use crate::model::{Action, Binding, Model, ModelBuilder, OriginId};
use crate::{ErrorKind, Limit, Limits, Result, tuning};

/// Unless the user sets a limit, at most this many states of a diagram are explored.
const MOST_STATES: usize = 500_000;

pub(super) struct Behaviour {
    pub machine: Machine,
    pub start: Start,
    /// The feature model that decides which ways to start are possible.
    pub features: FeatureModel,
    names: Names,
    pub conditions: Vec<Expr>,
    /// In ascending order.
    pub outputs: Vec<String>,
    actions: Vec<Action>,
    /// Its commands, once they were asked for.
    pub translation: OnceLock<Translation>,
}

impl std::fmt::Debug for Behaviour {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.machine.chart.fmt(f)
    }
}

impl Machine {
    /// The chart as a model, and how that relates to the picture. `builder` has its name, its warnings
    /// and its feature model, which is `features`.
    pub fn into_model(
        self,
        mut builder: ModelBuilder,
        features: &FeatureModel,
        limits: &Limits,
    ) -> Result<(Model, Chart)> {
        self.warn_of_closed_states(&mut builder.warnings);
        let links = &self.chart.links;
        let guards = links.iter().flat_map(|link| [&link.label.guard.possible, &link.label.guard.certain]);
        let conditions = once_each(guards.cloned());
        let of_effects = self.effects().flat_map(|effect| &effect.outputs);
        let mut outputs = once_each(of_effects.chain(links.iter().flat_map(Link::outputs)).cloned());
        outputs.sort_unstable();
        let mut space = Space::new(features, &Scope::all(), &conditions, limits)?;
        let start = Start::new(&self, &outputs, &mut space, limits)?;

        let states = self.chart.vertices().map(|vertex| &self.chart[vertex]);
        let state_count = states.filter(|state| state.kind == VertexKind::State && !state.is_implied).count();
        let outline =
            Outline::new(state_count, links.iter().map(|it| (it.location.clone(), self.written(it))));
        let chart = Chart {
            arrows: links.partition_point(|link| !link.is_description),
            start: start.origins.clone(),
            start_effect: start.effect.clone(),
            has_text: links.iter().any(|link| link.label.guard.text.is_some())
                || self.effects().any(|effect| !effect.texts.is_empty()),
        };

        let triggers =
            self.chart.vertices().flat_map(|it| &self.role(it).outgoing).map(|it| it.action.label());
        let labels = triggers.chain(outputs.iter().map(String::as_str));
        let actions = once_each(labels.chain((!start.is_determined).then_some("tau")).map(Action::new));
        let (names, features, translation) = (Names::new(&self), features.clone(), OnceLock::new());
        let behaviour =
            Behaviour { machine: self, start, features, names, conditions, outputs, actions, translation };
        Ok((builder.build_described(behaviour, Some(outline))?, chart))
    }

    fn effects(&self) -> impl Iterator<Item = &Effect> {
        let of_states = self.chart.vertices.iter().flat_map(|vertex| [&vertex.entry, &vertex.exit]);
        of_states.chain(self.chart.links.iter().map(|link| &link.label.effect))
    }

    fn written(&self, link: &Link) -> Written {
        let (guard, triggers) = (&link.label.guard, &link.label.triggers);
        let action = if triggers.is_empty() { self.unlabelled(link) } else { triggers.join(", ") };
        let written = Written::new(&self.chart[link.source].key, &action, &self.chart[link.target].key);
        Written { guard: guard.possible.clone(), guard_text: guard.text.clone(), ..written }
    }

    fn label(&self, action: &str, run: &Run) -> Label {
        let links = run.origins.iter().map(|origin| &self.chart.links[origin.index()]);
        // The guards of a step hold together, so the order in which they were drawn means nothing.
        let mut guards = once_each(links.filter_map(|link| link.label.guard.text.as_deref()));
        guards.sort_unstable();
        let text = StepText { guard: guards.join(" & "), effect: run.texts.join("; ") };
        let guard = Expr::all(once_each(&run.possible).into_iter().cloned());
        Label { text, ..Label::new(action, guard, once_each(run.origins.iter().copied())) }
    }
}

impl Description for Behaviour {
    fn initial(&self) -> Vec<u64> {
        self.start.situation.clone().map_or(Vec::new(), |situation| State::resting(situation).words())
    }

    fn successors<'a>(&'a self, request: Request<'a, '_>) -> Result<Box<dyn Successors + 'a>> {
        Ok(Box::new(Stepper {
            behaviour: self,
            initial: self.initial(),
            space: Space::new(request.features, &Scope::all(), &self.conditions, request.limits)?,
            is_satisfiable: HashMap::new(),
            labels: KnownLabels::default(),
            mutable: None,
            product: request.product.cloned(),
            limits: request.limits.clone(),
        }))
    }

    fn conditions(&self) -> &[Expr] {
        &self.conditions
    }

    fn actions(&self) -> Vec<Action> {
        self.actions.clone()
    }

    fn may_have(&self, action: &Action) -> bool {
        self.actions.contains(action)
    }

    fn name_of(&self, state: &[u64]) -> String {
        let Some(State { situation, due, .. }) = State::from_words(state) else { return "(start)".into() };
        let name = self.names.describe(&self.machine, &situation);
        match due.first() {
            Some(&output) => format!("{name} (before {})", self.outputs[output]),
            None => name,
        }
    }

    fn valuation(&self, state: &[u64]) -> Vec<Binding> {
        self.names.by_region(&self.machine, State::from_words(state).map(|state| state.situation).as_ref())
    }

    fn named_states(&self) -> Vec<(String, Term)> {
        self.machine.observed_states(&self.start)
    }

    fn write_slots(&self, state: &[u64], slots: &mut Vec<i64>) {
        self.machine.write_slots(State::from_words(state).map(|state| state.situation).as_ref(), slots);
    }

    fn final_when(&self, state: &[u64]) -> Expr {
        match State::from_words(state) {
            None => self.start.ended_when.clone(),
            Some(state) if state.due.is_empty() => self.machine.ended_when(&state.situation),
            Some(_) => Expr::False,
        }
    }

    fn final_conditions(&self) -> Vec<&Expr> {
        let declared = self.machine.chart.vertices.iter().map(|vertex| &vertex.final_when);
        declared.chain([&self.start.ended_when]).collect()
    }

    fn owes_output(&self, state: &[u64]) -> bool {
        State::from_words(state).is_some_and(|state| !state.due.is_empty())
    }

    fn first_waiting(&self, state: &[u64]) -> Option<OriginId> {
        match State::from_words(state) {
            Some(state) if state.due.is_empty() => self.machine.first_origin(&state.situation),
            Some(_) => None,
            None => self.start.silent.iter().find_map(|(_, at)| self.machine.first_origin(at)),
        }
    }

    fn essentials(&self) -> Vec<String> {
        let effect = |it: &Effect| format!("{:?} {:?}", it.outputs, canonical(&it.texts.join("; ")));
        let mut texts = vec![format!("start {}", self.machine.entrance.map_or(0, |vertex| vertex.0))];
        for (at, vertex) in self.machine.chart.vertices.iter().enumerate() {
            let Vertex { kind, region, entry, exit, .. } = vertex;
            texts.push(format!(
                "{kind:?} in {}.{} {} {}",
                region.owner.0,
                region.number,
                effect(entry),
                effect(exit)
            ));
            for arrow in &self.machine.role(VertexId::new(at)).outgoing {
                let Arrow { target, action, has_trigger, guard, reach, .. } = arrow;
                let text = guard.text.as_deref().map(canonical);
                texts.push(format!("-> {} {reach:?} {has_trigger} {}", target.0, action.key()));
                texts.push(format!(
                    "[{}] [{}] {text:?} {}",
                    guard.possible,
                    guard.certain,
                    effect(&arrow.effect)
                ));
            }
        }
        texts
    }

    fn control_graph(&self) -> ControlGraph {
        self.machine.control_flow()
    }

    fn schematic(&self) -> Option<Schematic> {
        Some(self.machine.schematic())
    }

    fn position(&self, state: &[u64]) -> Position {
        let vertices = match State::from_words(state) {
            Some(state) => state.situation.active,
            None => self.machine.starts_in(VertexId::ROOT).chain(self.machine.entrance).collect(),
        };
        Position { places: vertices.into_iter().map(VertexId::index).collect(), values: Vec::new() }
    }

    fn mutations(&self) -> Option<Box<dyn Mutations + '_>> {
        Some(Box::new(ChartMutations { behaviour: self }))
    }

    fn as_commands(&self) -> Option<&dyn AsCommands> {
        Some(self)
    }

    fn default_max_states(&self) -> Option<usize> {
        Some(MOST_STATES)
    }

    fn advice(&self) -> &'static str {
        "split the diagram's parallel regions among several models"
    }
}

struct Stepper<'a> {
    behaviour: &'a Behaviour,
    initial: Vec<u64>,
    space: Space<'a>,
    is_satisfiable: HashMap<Expr, bool>,
    labels: KnownLabels,
    /// A copy of the machine that faults can edit, once one is asked for.
    mutable: Option<Machine>,
    product: Option<Product>,
    limits: Limits,
}

impl Successors for Stepper<'_> {
    fn of(&mut self, words: &[u64], steps: &mut Steps) -> Result<()> {
        self.add_steps(&self.behaviour.machine, words, steps)
    }

    fn with_fault(&mut self, fault: Fault, words: &[u64], steps: &mut Steps) -> Result<()> {
        let Behaviour { machine, outputs, .. } = self.behaviour;
        let mut mutable = self.mutable.take().unwrap_or_else(|| machine.clone());
        let outcome = mutable.with_fault(fault, outputs, |faulty| self.add_steps(faulty, words, steps));
        self.mutable = Some(mutable);
        outcome
    }
}

impl Stepper<'_> {
    fn add_steps(&mut self, machine: &Machine, words: &[u64], steps: &mut Steps) -> Result<()> {
        let Behaviour { start, outputs, .. } = self.behaviour;
        let situation = match State::from_words(words) {
            Some(mut state) if !state.due.is_empty() => {
                let label = Label::new(&outputs[state.due.remove(0)], Expr::True, state.origins.clone());
                let label = self.labels.id(label, steps);
                steps.add(label, &state.words());
                return Ok(());
            }
            state => state.map(|state| state.situation).filter(|_| words != self.initial),
        };
        let runs_in = |focus| {
            situation.as_ref().map_or_else(|| start.steps(machine, focus), |at| machine.steps(at, focus))
        };
        // Guards in many regions multiply the ways of one step, of which one product has few.
        let (product, limits) = (self.product.clone(), self.limits.clone());
        let all = Focus { limits: Some(&limits), ..Focus::ALL };
        let most_branches =
            if product.is_some() { tuning::FEW_BRANCHES_OF_A_STEP } else { Limit::StepBranches.most() };
        let runs = match runs_in(Focus { most_branches, ..all }) {
            Err(error) if product.is_some() && error.kind() == ErrorKind::Limit(Limit::StepBranches) => {
                runs_in(Focus { product: product.as_ref(), ..all })?
            }
            runs => runs?,
        };
        let labels = Vec::from_iter(runs.iter().map(|(action, run)| machine.label(action, run)));
        let is_kept = self.worth_keeping(&labels)?;
        for ((label, (_, run)), is_kept) in labels.into_iter().zip(runs).zip(is_kept) {
            let position = |output: &&str| outputs.partition_point(|other| **other < **output);
            let due = run.outputs.iter().map(position).collect();
            let target = State { situation: run.at, due, origins: label.origins.clone() };
            let label = self.labels.id(label, steps);
            if is_kept {
                steps.add(label, &target.words());
            }
        }
        Ok(())
    }

    /// For each of the steps from one state, whether to keep it. One whose guard contradicts itself is
    /// kept only if it has a feature or a link that the others lack, which footprints and `inspect` need.
    fn worth_keeping(&mut self, labels: &[Label]) -> Result<Vec<bool>> {
        for label in labels {
            if !self.is_satisfiable.contains_key(&label.guard) {
                let products = self.space.function(&label.guard)?;
                self.is_satisfiable.insert(label.guard.clone(), products != Set::FALSE);
            }
        }
        let (mut named, mut used) = (HashSet::new(), HashSet::new());
        for label in labels.iter().filter(|label| self.is_satisfiable[&label.guard]) {
            named.extend(label.guard.features().map(|feature| (&label.action, feature)));
            used.extend(label.origins.iter().copied());
        }
        let is_kept = |label: &Label| {
            self.is_satisfiable[&label.guard]
                || label.guard.features().any(|feature| !named.contains(&(&label.action, feature)))
                || label.origins.iter().any(|origin| !used.contains(origin))
        };
        Ok(labels.iter().map(is_kept).collect())
    }
}

/// The `items` in their order, without repeats.
fn once_each<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}
