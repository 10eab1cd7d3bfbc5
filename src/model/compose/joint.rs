//! One step that components take together: its label, and the state that it leads to.

use hashbrown::{HashMap, HashSet};

use super::composition::Composition;
use super::{Network, Variable};
use crate::features::Expr;
use crate::model::LabelId;
use crate::model::description::{Label, Steps};
use crate::{Error, Limits, Result};

/// What one component does in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// The step is for the products that have the component of this rule.
    Takes(usize),
    /// The step is also for those that lack it, where the component moves along.
    TakesOrMovesAlong(usize),
    /// The step is for the products that lack this component.
    Absent(usize),
}

impl Part {
    fn rule(self) -> Option<usize> {
        match self {
            Self::Takes(rule) | Self::TakesOrMovesAlong(rule) => Some(rule),
            Self::Absent(_) => None,
        }
    }
}

/// Turns the parts of steps into labels and targets, for one source state at a time.
pub(super) struct Joiner<'a> {
    composition: &'a Composition,
    limits: Limits,
    source: Vec<u64>,
    slots: Vec<i64>,
    target: Vec<u64>,
    /// The slots of `target`, while the updates of a step run. Else the same as `slots`.
    target_slots: Vec<i64>,
    /// Labels by their parts and their arguments, or by their rule if they have nothing else.
    labels: HashMap<Vec<Part>, HashMap<Vec<i64>, LabelId>>,
    labels_of_rules: Vec<Option<LabelId>>,
    step_count: usize,
}

impl<'a> Joiner<'a> {
    pub fn new(composition: &'a Composition, limits: &Limits) -> Self {
        Self {
            composition,
            limits: limits.clone(),
            source: Vec::new(),
            slots: Vec::new(),
            target: Vec::new(),
            target_slots: Vec::new(),
            labels: HashMap::new(),
            labels_of_rules: vec![None; composition.network.rules.len()],
            step_count: 0,
        }
    }

    /// Makes `state` the source of the steps that follow.
    pub fn enter(&mut self, state: &[u64]) {
        state.clone_into(&mut self.source);
        self.slots.clear();
        self.slots.extend(self.composition.layout.slots(state));
        self.target_slots.clone_from(&self.slots);
    }

    pub fn slots(&self) -> &[i64] {
        &self.slots
    }

    pub fn local_state(&self, component: usize) -> usize {
        self.slots[self.composition.network.variables.len() + component] as usize
    }

    #[inline]
    pub fn add(&mut self, parts: &[Part], arguments: &[i64], steps: &mut Steps) -> Result<()> {
        self.step_count += 1;
        self.limits.tick(self.step_count)?;
        let outcome = self.make_target(parts);
        for rule in parts.iter().filter_map(|part| part.rule()) {
            for &(variable, _) in &self.composition.rule(rule).updates {
                self.target_slots[variable] = self.slots[variable];
            }
        }
        match outcome {
            Ok(()) => {
                let label = self.label(parts, arguments, steps)?;
                steps.add(label, &self.target);
                Ok(())
            }
            Err((rule, error)) => self.add_error(parts, arguments, rule, error, steps),
        }
    }

    /// Adds a step in which `rule` goes wrong. It does so only in the products that have its component.
    #[cold]
    pub fn add_error(
        &mut self,
        parts: &[Part],
        arguments: &[i64],
        rule: usize,
        mut error: Error,
        steps: &mut Steps,
    ) -> Result<()> {
        let network = &self.composition.network;
        let with = |new: Part| {
            Vec::from_iter(parts.iter().map(|&it| if it.rule() == Some(rule) { new } else { it }))
        };
        if let Some(origin) = self.composition.rule(rule).origin {
            error = error.at(network.written[origin.index()].0.clone());
        }
        let label = self.label(&with(Part::Takes(rule)), arguments, steps)?;
        steps.add_error(label, error);

        let without = with(Part::Absent(self.composition.rule(rule).component));
        if parts.contains(&Part::TakesOrMovesAlong(rule)) && without.iter().any(|part| part.rule().is_some())
        {
            self.add(&without, arguments, steps)?;
        }
        Ok(())
    }

    /// Moves each part to its target, and runs its updates. An error comes with its rule.
    #[inline]
    fn make_target(&mut self, parts: &[Part]) -> Result<(), (usize, Error)> {
        let Composition { network, layout, .. } = self.composition;
        self.target.clear();
        self.target.extend(self.source.iter().copied());
        for at in parts.iter().filter_map(|part| part.rule()) {
            let rule = self.composition.rule(at);
            layout.set(&mut self.target, network.variables.len() + rule.component, rule.target as i64);
            for &(variable, ref term) in &rule.updates {
                let value =
                    term.evaluate(&self.target_slots).and_then(|it| network.within_range(variable, it));
                self.target_slots[variable] = value.map_err(|error| (at, error))?;
                layout.set(&mut self.target, variable, self.target_slots[variable]);
            }
        }
        Ok(())
    }

    #[inline]
    fn label(&mut self, parts: &[Part], arguments: &[i64], steps: &mut Steps) -> Result<LabelId> {
        let known = match (parts, arguments) {
            (&[Part::Takes(rule)], []) if rule < self.labels_of_rules.len() => self.labels_of_rules[rule],
            _ => self.labels.get(parts).and_then(|by_arguments| by_arguments.get(arguments)).copied(),
        };
        known.map_or_else(|| self.new_label(parts, arguments, steps), Ok)
    }

    fn new_label(&mut self, parts: &[Part], arguments: &[i64], steps: &mut Steps) -> Result<LabelId> {
        steps.check_joint_label(parts.len())?;
        if parts.len() > 1 {
            // One state can have more joint steps than a small budget of states is meant to pay for.
            self.limits.check_states(steps.list.len() * parts.len())?;
        }
        let network = &self.composition.network;
        let rules = Vec::from_iter(parts.iter().filter_map(|part| Some(self.composition.rule(part.rule()?))));
        let origins = rules.iter().filter_map(|rule| rule.origin).collect();
        let label = Label::new(network.label(&rules, arguments), self.composition.guard(parts), origins);
        let label = steps.declare(Label { unhidden: network.unhidden_label(&rules, arguments), ..label });
        if let (&[Part::Takes(rule)], []) = (parts, arguments)
            && let Some(known) = self.labels_of_rules.get_mut(rule)
        {
            *known = Some(label);
        } else {
            self.labels.entry(parts.into()).or_default().insert(arguments.into(), label);
        }
        Ok(label)
    }
}

impl Composition {
    /// The products in which the components can play these `parts`.
    fn guard(&self, parts: &[Part]) -> Expr {
        let Network { components, written, .. } = &self.network;
        let written = |rule: usize| self.rule(rule).origin.map(|origin| &written[origin.index()].1);
        let presence = |rule: usize| components[self.rule(rule).component].presence.clone();
        let (mut conjuncts, mut absences, mut moving_along) = (Vec::new(), Vec::new(), Vec::new());
        for &part in parts {
            match part {
                Part::Takes(rule) => {
                    conjuncts
                        .extend(written(rule).iter().flat_map(|it| [it.presence.clone(), it.guard.clone()]));
                }
                Part::TakesOrMovesAlong(rule) => {
                    let guard = written(rule).map_or(Expr::True, |written| written.guard.clone());
                    if guard != Expr::True {
                        conjuncts.push(!presence(rule) | guard);
                    }
                    moving_along.push(presence(rule));
                }
                Part::Absent(component) => absences.push(!components[component].presence.clone()),
            }
        }
        // A step needs somebody who is really there.
        if !parts.iter().any(|part| matches!(part, Part::Takes(_))) {
            conjuncts.push(Expr::any(moving_along));
        }
        let mut seen = HashSet::new();
        Expr::all(conjuncts.iter().chain(&absences).filter(|&conjunct| seen.insert(conjunct)).cloned())
    }
}

impl Network {
    #[inline]
    fn within_range(&self, variable: usize, value: i64) -> Result<i64> {
        let Variable { name, domain, saturates, .. } = &self.variables[variable];
        let value = if *saturates { value.min(domain.bounds().1) } else { value };
        if domain.contains(value) {
            return Ok(value);
        }
        let (value, range) = (domain.show(value, &self.symbols), domain.describe(&self.symbols));
        Err(Error::input(format!("`{name}` would become {value}, outside its range {range}"))
            .with_help("add a `when` condition to the transition, or widen the range"))
    }
}
