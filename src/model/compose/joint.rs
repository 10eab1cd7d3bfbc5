//! One step that components take together: its label, and the state that it leads to.

use hashbrown::{HashMap, HashSet};

use super::cases::CaseSplitter;
use super::composition::Composition;
use super::{Network, Term};
use crate::features::{Expr, Set};
use crate::model::LabelId;
use crate::model::description::{Label, Steps};
use crate::{Error, Limits, Result, tuning};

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

/// A step whose updates have not run yet.
#[derive(Clone, Copy)]
pub(super) struct Joint<'j> {
    pub parts: &'j [Part],
    pub arguments: &'j [i64],
    /// The case that it is for, if its terms read features. Guards and presences are no part of this.
    pub products: Set,
}

impl<'j> Joint<'j> {
    pub fn alone(part: &'j [Part; 1]) -> Self {
        Self { parts: part, arguments: &[], products: Set::TRUE }
    }

    fn rules(self) -> impl Iterator<Item = usize> {
        self.parts.iter().filter_map(|part| part.rule())
    }
}

type LabelsByCase = HashMap<Set, LabelId>;

/// Turns the parts of steps into labels and targets, for one source state at a time.
pub(super) struct Joiner<'a> {
    composition: &'a Composition,
    /// `None` if every product has every component, and no term reads a feature.
    pub splitter: Option<CaseSplitter<'a>>,
    limits: Limits,
    source: Vec<u64>,
    slots: Vec<i64>,
    target: Vec<u64>,
    /// The slots of `target`, while the updates of a step run. Else the same as `slots`.
    target_slots: Vec<i64>,
    /// The slots in which those two may differ.
    changed: Vec<usize>,
    /// Labels by their parts, their arguments and their case, or by their rule if they have nothing else.
    labels: HashMap<Vec<Part>, HashMap<Vec<i64>, LabelsByCase>>,
    labels_of_rules: Vec<Option<LabelId>>,
    /// By the network's rules.
    has_fixed_arguments: Vec<bool>,
    step_count: usize,
}

impl<'a> Joiner<'a> {
    pub fn new(composition: &'a Composition, splitter: Option<CaseSplitter<'a>>, limits: &Limits) -> Self {
        Self {
            composition,
            splitter,
            limits: limits.clone(),
            source: Vec::new(),
            slots: Vec::new(),
            target: Vec::new(),
            target_slots: Vec::new(),
            changed: Vec::new(),
            labels: HashMap::new(),
            labels_of_rules: vec![None; composition.network.rules.len()],
            has_fixed_arguments: Vec::from_iter(
                composition
                    .network
                    .rules
                    .iter()
                    .map(|rule| rule.arguments.iter().all(|it| matches!(it.0, Term::Value(_)))),
            ),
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

    pub fn splitter_and_slots(&mut self) -> Result<(&mut CaseSplitter<'a>, &[i64])> {
        let splitter =
            self.splitter.as_mut().ok_or_else(|| Error::internal("a term reads an unlisted feature"))?;
        Ok((splitter, &self.slots))
    }

    #[inline]
    pub fn add(&mut self, joint: Joint, steps: &mut Steps) -> Result<()> {
        self.step_count += 1;
        self.limits.tick(self.step_count)?;
        let outcome = self.run_updates(joint);
        self.move_components(joint);
        for &slot in &self.changed {
            self.composition.layout.set(&mut self.target, slot, self.target_slots[slot]);
        }
        for slot in self.changed.drain(..) {
            self.target_slots[slot] = self.slots[slot];
        }
        match outcome {
            Some(Ok(())) => self.add_step(joint, steps),
            Some(Err((rule, error))) => self.add_error(joint, rule, error, steps),
            None => self.add_cases(joint, steps),
        }
    }

    /// Adds a step for each outcome of updates that read features.
    fn add_cases(&mut self, joint: Joint, steps: &mut Steps) -> Result<()> {
        let composition = self.composition;
        let mut cases = vec![(self.slots.clone(), joint.products)];
        for rule in joint.rules() {
            for update in &composition.rule(rule).updates {
                cases = self.splitter_and_slots()?.0.after(&composition.network, update, cases)?;
            }
            self.add_failures(joint, rule, steps)?;
        }
        for (slots, products) in cases {
            self.move_components(joint);
            for variable in joint.rules().flat_map(|rule| composition.rule(rule).writes()) {
                composition.layout.set(&mut self.target, variable, slots[variable]);
            }
            self.add_step(Joint { products, ..joint }, steps)?;
        }
        Ok(())
    }

    /// Adds a step for each case in which the terms of `rule` have just gone wrong.
    pub fn add_failures(&mut self, joint: Joint, rule: usize, steps: &mut Steps) -> Result<()> {
        for (error, products) in std::mem::take(&mut self.splitter_and_slots()?.0.failures) {
            self.add_error(Joint { products, ..joint }, rule, error, steps)?;
        }
        Ok(())
    }

    /// Adds a step in which `rule` goes wrong. It does so only in the products that have its component.
    #[cold]
    pub fn add_error(
        &mut self,
        joint: Joint,
        rule: usize,
        mut error: Error,
        steps: &mut Steps,
    ) -> Result<()> {
        let network = &self.composition.network;
        let with = |new: Part| {
            Vec::from_iter(joint.parts.iter().map(|&it| if it.rule() == Some(rule) { new } else { it }))
        };
        if let Some(origin) = self.composition.rule(rule).origin {
            error = error.at(network.written[origin.index()].0.clone());
        }
        let label = self.label(Joint { parts: &with(Part::Takes(rule)), ..joint }, steps)?;
        steps.add_error(label, error);

        let without = Joint { parts: &with(Part::Absent(self.composition.rule(rule).component)), ..joint };
        if joint.parts.contains(&Part::TakesOrMovesAlong(rule)) && without.rules().next().is_some() {
            self.add(without, steps)?;
        }
        Ok(())
    }

    /// Runs the updates of all parts on `target_slots`. An error comes with its rule. `None` if one comes to
    /// a feature.
    #[inline]
    fn run_updates(&mut self, joint: Joint) -> Option<Result<(), (usize, Error)>> {
        let (network, slots) = (&self.composition.network, &mut self.target_slots);
        for rule in joint.rules() {
            for update in &self.composition.rule(rule).updates {
                let offset = update.place.offset.evaluate_up_to_features(slots)?;
                let value = update.value.evaluate_up_to_features(slots)?;
                match offset.and_then(|offset| network.apply(update, [offset, value?], slots)) {
                    Ok(changed) => self.changed.extend(changed),
                    Err(error) => return Some(Err((rule, error))),
                }
            }
        }
        Some(Ok(()))
    }

    /// Makes `target` the source, with each part's component in the target of its rule.
    #[inline]
    fn move_components(&mut self, joint: Joint) {
        let Composition { network, layout, .. } = self.composition;
        self.target.clear();
        self.target.extend(self.source.iter().copied());
        for rule in joint.rules().map(|rule| self.composition.rule(rule)) {
            layout.set(&mut self.target, network.variables.len() + rule.component, rule.target as i64);
        }
    }

    #[inline]
    fn add_step(&mut self, joint: Joint, steps: &mut Steps) -> Result<()> {
        let label = self.label(joint, steps)?;
        steps.add(label, &self.target);
        Ok(())
    }

    #[inline]
    fn label(&mut self, joint: Joint, steps: &mut Steps) -> Result<LabelId> {
        let Joint { parts, arguments, products } = joint;
        let known = match self.only_rule(joint) {
            Some(rule) => self.labels_of_rules[rule],
            None => self.labels.get(parts).and_then(|labels| labels.get(arguments)?.get(&products)).copied(),
        };
        known.map_or_else(|| self.new_label(joint, steps), Ok)
    }

    /// The network's rule that is all there is to say of the label of `joint`, if there is one.
    #[inline]
    fn only_rule(&self, joint: Joint) -> Option<usize> {
        let &[Part::Takes(rule)] = joint.parts else { return None };
        let has_one_label = self.has_fixed_arguments.get(rule) == Some(&true);
        let is_whole = joint.products == Set::TRUE
            && joint.arguments.len() == self.composition.rule(rule).arguments.len();
        (has_one_label && is_whole).then_some(rule)
    }

    fn new_label(&mut self, joint: Joint, steps: &mut Steps) -> Result<LabelId> {
        let Joint { parts, arguments, products } = joint;
        steps.check_joint_label(parts.len())?;
        if parts.len() > 1 {
            self.limits.spend(parts.len() * tuning::STEPS_OF_A_JOINT_LABEL)?;
            // One state can have more joint steps than a small budget of states is meant to pay for.
            self.limits.check_states(steps.list.len() * parts.len())?;
        }
        let mut guard = self.composition.guard(parts);
        if products != Set::TRUE {
            guard = guard & self.splitter_and_slots()?.0.space.condition_among(products, Set::TRUE)?;
        }
        let network = &self.composition.network;
        let rules = Vec::from_iter(joint.rules().map(|rule| self.composition.rule(rule)));
        let origins = rules.iter().filter_map(|rule| rule.origin).collect();
        let label = Label::new(network.label(&rules, arguments), guard, origins);
        let label = steps.declare(Label { unhidden: network.unhidden_label(&rules, arguments), ..label });
        match self.only_rule(joint) {
            Some(rule) => self.labels_of_rules[rule] = Some(label),
            None => {
                let by_case =
                    self.labels.entry(parts.into()).or_default().entry(arguments.into()).or_default();
                by_case.insert(products, label);
            }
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
