//! What is known of each property so far, and what an engine is asked in order to learn more.

use super::automaton::Automaton;
use super::confirm::Evaluator;
use super::engine::{Goal, StateSpace, Witness};
use super::violation::{Violation, tightened};
use crate::features::{Product, Set, Space};
use crate::model::property::Formula;
use crate::model::run::Path;
use crate::model::{Explorer, Model, Property};
use crate::text::last_steps;
use crate::{Error, Location, Result};

/// What breaks a property.
enum Breach {
    /// A first position that satisfies this.
    AtStart(Formula),
    /// Any position that does.
    Anywhere(Formula),
    /// A run that this accepts, which is fair.
    ByRun(Automaton),
}

/// What the inquiries into the properties of one model share.
pub(super) struct Question<'s> {
    pub model: &'s Model,
    /// What the fair runs satisfy.
    pub fairness: Formula,
    /// For how many products a counterexample is wanted.
    pub counterexamples: usize,
    /// The products that can reach a state from which no run is fair, once they are known.
    pub stranded: Option<Set>,
}

pub(super) struct Inquiry<'s> {
    pub property: &'s Property,
    /// The products of the scope that must satisfy it.
    pub required: Set,
    /// `None` if its automaton is too large.
    breach: Option<Breach>,
    pub failing: Set,
    pub vacuous: Set,
    pub undecided: Set,
    /// Whether those three sets are exact.
    pub is_complete: bool,
    pub violations: Vec<Violation>,
    /// The last limit that kept an engine from answering.
    pub limit: Option<Error>,
}

impl<'s> Inquiry<'s> {
    pub fn new(property: &'s Property, question: &Question, space: &mut Space) -> Result<Self> {
        let guard = space.function(&property.guard)?;
        let (required, broken) = (space.and(space.scope(), guard)?, property.formula.clone().negated());
        let breach = match property.invariant() {
            Some(condition) => Ok(Breach::Anywhere(condition.clone().negated())),
            None if !property.needs_fair_runs() => Ok(Breach::AtStart(broken)),
            None => Automaton::of(&broken.and(question.fairness.clone())).map(Breach::ByRun),
        };
        let limit = breach.as_ref().err().map(|limit| limit.clone().at(property.location.clone()));
        let (none, is_complete) = (Set::FALSE, space.is_empty(required)?);
        Ok(Self {
            property,
            required,
            breach: breach.ok(),
            failing: none,
            vacuous: none,
            undecided: none,
            is_complete,
            violations: Vec::new(),
            limit,
        })
    }

    /// Whether more states could change its sets, or shorten its counterexample.
    pub fn is_open(&self) -> bool {
        let may_be_shorter = |it: &Violation| {
            it.run.loop_start.is_none() && !it.is_shortest && !self.property.formula.has_possibly()
        };
        self.breach.is_some() && (!self.is_complete || self.violations.iter().any(may_be_shorter))
    }

    /// Learns what `engine` knows. On an error, all that was learnt before it stays true.
    pub fn ask(&mut self, engine: &mut dyn StateSpace, question: &mut Question) -> Result<()> {
        let Some(breach) = &self.breach else { return Ok(()) };
        let (property, required) = (self.property, self.required);
        question.require_defined(&property.formula, required, &property.location, engine)?;
        let (found, is_exact) = match breach {
            Breach::AtStart(condition) => engine.starting_with(condition)?,
            Breach::Anywhere(condition) => (engine.reaching(condition)?, engine.is_whole()),
            Breach::ByRun(automaton) => (engine.accepted_by(automaton)?, engine.is_whole()),
        };
        let found = engine.space().and(found, required)?;
        if !engine.space().is_empty(found)? {
            // The failure stands even if a limit is reached on the way to a counterexample.
            self.failing = engine.space().or(self.failing, found)?;
            let violations = question.violations(property, breach, found, engine)?;
            if violations.len() >= self.violations.len() {
                self.violations = violations;
            }
        }
        let passing = engine.space().minus(required, self.failing)?;
        if engine.space().is_empty(passing)? {
            self.is_complete = true;
        } else if is_exact {
            self.qualify(passing, engine, question)?;
            self.is_complete = true;
        }
        Ok(())
    }

    /// Finds those of the `passing` products whose pass may be an accident.
    fn qualify(&mut self, passing: Set, engine: &mut dyn StateSpace, question: &mut Question) -> Result<()> {
        let stranded = if self.property.needs_fair_runs() { question.stranded(engine)? } else { Set::FALSE };
        let triggered = match &self.property.trigger {
            None => Set::TRUE,
            Some((trigger, _)) if !trigger.is_temporal() => engine.reaching(trigger)?,
            Some((trigger, _)) => {
                let automaton = Automaton::of(&trigger.clone().eventually().and(question.fairness.clone()))?;
                let on_fair_runs = engine.accepted_by(&automaton)?;
                engine.space().or(on_fair_runs, stranded)?
            }
        };
        (self.vacuous, self.undecided) =
            (engine.space().minus(passing, triggered)?, engine.space().and(passing, stranded)?);
        Ok(())
    }
}

impl Question<'_> {
    fn stranded(&mut self, engine: &mut dyn StateSpace) -> Result<Set> {
        let stranded = match self.stranded {
            Some(known) => known,
            // Components can always take turns.
            None if self.model.specification.fairness.iter().all(|line| line.is_of_components) => Set::FALSE,
            None => engine.stranded_by(&Automaton::of(&self.fairness)?)?,
        };
        Ok(*self.stranded.insert(stranded))
    }

    /// Confirmed counterexamples for some of the `failing` products: at least one.
    fn violations(
        &self,
        property: &Property,
        breach: &Breach,
        mut failing: Set,
        engine: &mut dyn StateSpace,
    ) -> Result<Vec<Violation>> {
        let mut violations = Vec::new();
        while violations.len() < self.counterexamples.max(1)
            && let Some(product) = engine.space().pick(failing)?
        {
            let alike = engine.space().like(&product)?;
            failing = engine.space().minus(failing, alike)?;
            let mut witness = match breach {
                Breach::AtStart(goal) | Breach::Anywhere(goal) => {
                    engine.path_to(&Goal::new(goal), &product)?
                }
                Breach::ByRun(automaton) => engine.lasso(automaton, &product)?,
            };
            let mut evaluator = Evaluator::new(&mut witness.explorer, &product);
            witness.path = tightened(evaluator.without_detours(
                tightened(witness.path),
                &property.formula,
                &self.fairness,
            )?);
            let broken_after = evaluator.confirm(&witness.path, &property.formula, &self.fairness)?;
            violations.push(Violation::new(property, product, witness, broken_after));
        }
        Ok(violations)
    }

    /// Fails if one of `products` can reach a position at which `formula` reads what has no value.
    pub fn require_defined(
        &self,
        formula: &Formula,
        products: Set,
        place: &Location,
        engine: &mut dyn StateSpace,
    ) -> Result<()> {
        let goes_wrong = formula.goes_wrong(&|term| self.model.can_go_wrong(term));
        if goes_wrong == Formula::FALSE {
            return Ok(());
        }
        let reaching = engine.reaching(&goes_wrong)?;
        let reaching = engine.space().and(reaching, products)?;
        let Some(product) = engine.space().pick(reaching)? else { return Ok(()) };
        let Witness { explorer, path, .. } = engine.path_to(&Goal::new(&goes_wrong), &product)?;
        Err(undefined(formula, &path, &product, &explorer).at(place.clone()))
    }
}

/// The error of a term of `formula` at the end of `path`, or just before its last step.
fn undefined(formula: &Formula, path: &Path, product: &Product, explorer: &Explorer) -> Error {
    let (graph, mut slots) = (explorer.graph(), Vec::new());
    for length in [path.steps.len().saturating_sub(1), path.steps.len()].into_iter().rev() {
        graph.write_slots(path.state_after(length), &mut slots);
        let Some(error) =
            formula.terms().find_map(|term| term.evaluate_in(&slots, &|it| product.has(it)).err())
        else {
            continue;
        };
        let trace =
            Vec::from_iter(path.steps[..length].iter().flatten().map(|step| graph.unhidden_action(step.id)));
        let trace = if trace.is_empty() { "(at the start)".into() } else { last_steps(&trace) };
        let mut message = format!(
            "{}\n  trace:   {trace}\n  state:   {}",
            error.message(),
            graph.describe(path.state_after(length))
        );
        if !product.is_plain() {
            message += &format!("\n  product: {product}");
        }
        return Error::input(message)
            .with_help("rule this case out before it, as in `len(queue) > 0 => head(queue) == 1`");
    }
    Error::internal("a term of a formula went wrong, but not where it was said to")
}
