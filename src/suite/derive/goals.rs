//! What derivation aims at: for each item, the products in which a test is wanted and possible.

use std::collections::VecDeque;

use hashbrown::{HashMap, HashSet};

use super::Deriver;
use crate::features::{Expr, Set, Space};
use crate::model::ActionId;
use crate::suite::conditions::Conditions;
use crate::suite::cover::items::ItemId;
use crate::suite::cover::pacing::Pacing;
use crate::suite::cover::survey::{Question, Survey};
use crate::suite::cover::{Gap, Obstacle};
use crate::{Error, Result, Setting};

pub(super) struct Goals {
    /// By item.
    pub wanted: Vec<Set>,
    /// By item: those of the wanted products in which a test can cover it without a race.
    pub race_free: Vec<Set>,
    pub uncoverable: Vec<Gap>,
    /// The items that are wanted in each product, and were reached only in some.
    pub partly_reached: HashSet<ItemId>,
}

impl Goals {
    pub fn new(survey: &Survey, space: &mut Space, unit: Option<Unit>, question: &Question) -> Result<Self> {
        let mut goals = Self {
            wanted: survey.coverable.clone(),
            race_free: Vec::new(),
            uncoverable: survey.uncoverable(space)?,
            partly_reached: HashSet::new(),
        };
        goals.uncoverable.extend(survey.unknown_items());
        if question.each {
            goals.note_partly_reached(survey, space)?;
        }
        if let Some(unit) = unit {
            goals.keep_unit(unit, space)?;
        }
        if let Some(longest) = question.max_length {
            goals.keep_near(survey, space, longest, question.each)?;
        }
        goals.race_free = goals.wanted.clone();
        if survey.pacing != Pacing::AtOnce {
            let coverable = coverable(survey, space, survey.pacing, question.max_length)?;
            for (goal, coverable) in goals.race_free.iter_mut().zip(coverable) {
                let both = space.and(*goal, coverable)?;
                *goal = if space.is_empty(both)? { Set::FALSE } else { both };
            }
        }
        Ok(goals)
    }

    fn note_partly_reached(&mut self, survey: &Survey, space: &mut Space) -> Result<()> {
        let mut conditions = Conditions::among(space.scope());
        for item in survey.items.ids().filter(|item| self.wanted[item.index()] != Set::FALSE) {
            if survey.is_not_reached(space, item, Set::TRUE, true)? {
                let unknown = space.minus(survey.possible[item.index()], survey.coverable[item.index()])?;
                let when = Some(conditions.of(space, unknown)?);
                self.uncoverable.push(Gap { when, ..survey.gap(item, Some(Obstacle::NotReached)) });
                self.partly_reached.insert(item);
            }
        }
        Ok(())
    }

    /// Keeps the goals that have to do with the feature of `unit`.
    fn keep_unit(&mut self, unit: Unit, space: &mut Space) -> Result<()> {
        let mut known = HashMap::new();
        for set in &mut self.wanted {
            if !known.contains_key(set) {
                known.insert(*set, unit.depending(space, *set)?);
            }
            *set = known[set];
        }
        self.uncoverable
            .retain(|gap| !matches!(gap.reason, Some(Obstacle::Infeasible | Obstacle::OutOfScope)));
        Ok(())
    }

    /// Keeps the goals that a test of at most `longest` steps can reach.
    fn keep_near(&mut self, survey: &Survey, space: &mut Space, longest: usize, each: bool) -> Result<()> {
        let near = coverable(survey, space, Pacing::AtOnce, Some(longest))?;
        // Outside the explored region there may be a shorter way.
        let reason = if survey.items.is_whole() { Obstacle::TooFar } else { Obstacle::NotReached };
        let mut conditions = Conditions::among(space.scope());
        for item in survey.items.ids() {
            let (all, near) = (self.wanted[item.index()], near[item.index()]);
            let (kept, too_far) = (space.and(all, near)?, space.minus(all, near)?);
            let is_lost = space.is_empty(kept)?;
            if (each || is_lost) && !space.is_empty(too_far)? {
                let when = Some(conditions.of(space, too_far)?);
                self.uncoverable.push(Gap { when, ..survey.gap(item, Some(reason)) });
            }
            self.wanted[item.index()] = if is_lost { Set::FALSE } else { kept };
        }
        Ok(())
    }
}

/// By item: the products in which a test with this `pacing`, of at most `longest` steps, can cover it.
fn coverable(survey: &Survey, space: &mut Space, pacing: Pacing, longest: Option<usize>) -> Result<Vec<Set>> {
    let Survey { family, items, .. } = survey;
    if let Some(longest) = longest {
        let within = within(survey, space, pacing, longest)?;
        return items.coverable(family, space, pacing, |state, spare| within[spare][state.index()]);
    }
    let guard = |space: &mut Space, step| pacing.guard(family, space, step);
    let reached = family.graph().reachable_by(space, space.scope(), family.explorer.limits(), guard)?;
    items.coverable(family, space, pacing, |state, _| reached[state.index()])
}

/// By state: the products that reach it in at most `longest` visible steps, in one less, and in two less.
///
/// This is a breadth-first search, in which a product goes on from a state only when it first gets there.
fn within(survey: &Survey, space: &mut Space, pacing: Pacing, longest: usize) -> Result<[Vec<Set>; 3]> {
    let (graph, limits) = (survey.graph(), survey.family.explorer.limits());
    let mut reached = vec![Set::FALSE; graph.states().len()];
    let mut by_spare_steps = [(); 3].map(|()| reached.clone());
    let mut arrivals = VecDeque::from([(graph.initial(), space.scope())]);
    for steps_left in (0..=longest).rev() {
        let mut later = VecDeque::new();
        while let Some((state, products)) = arrivals.pop_front() {
            let new = space.minus(products, reached[state.index()])?;
            if new == Set::FALSE {
                continue;
            }
            reached[state.index()] = space.or(reached[state.index()], new)?;
            for step in graph.outgoing(state).filter(|step| survey.items.includes(step.target)) {
                let queue = if step.action == ActionId::TAU { &mut arrivals } else { &mut later };
                let guard = pacing.guard(&survey.family, space, step)?;
                queue.push_back((step.target, space.and(new, guard)?));
            }
        }
        limits.check()?;
        for (spare, snapshot) in by_spare_steps.iter_mut().enumerate() {
            if spare == steps_left || later.is_empty() && spare < steps_left {
                snapshot.clone_from(&reached);
            }
        }
        if later.is_empty() {
            break;
        }
        arrivals = later;
    }
    Ok(by_spare_steps)
}

/// A feature whose unit tests are wanted (Lochau, slide 49).
#[derive(Clone, Copy)]
pub(super) struct Unit(Set);

impl Unit {
    pub fn of(deriver: &Deriver, space: &mut Space) -> Result<Option<Self>> {
        let Some(name) = &deriver.feature else { return Ok(None) };
        let with = space.function(&Expr::feature(name.as_str()))?;
        for (side, which) in [(with, "no"), (!with, "every")] {
            if !space.meet(space.scope(), side)? {
                return Err(Error::input(format!(
                    "{which} product has `{name}`, so no test can tell products apart by it"
                ))
                .with_help(format!(
                    "name an optional feature, or widen {} and {}",
                    Setting::Where,
                    Setting::Products
                )));
            }
        }
        Ok(Some(Self(with)))
    }

    /// Whether some product of `set` has the feature, and whether some lacks it.
    pub fn sides(self, space: &mut Space, set: Set) -> Result<[bool; 2]> {
        Ok([space.meet(set, self.0)?, space.meet(set, !self.0)?])
    }

    /// The products of `set` whose membership depends on the feature: all of them if
    /// they agree on it, and else those that leave the set when just that feature is switched.
    pub fn depending(self, space: &mut Space, set: Set) -> Result<Set> {
        if self.sides(space, set)?.contains(&false) {
            return Ok(set);
        }
        let (var, outside) = (space.bdd.top(self.0), space.minus(space.scope(), set)?);
        let mut outside_with = |value| space.bdd.restrict(outside, |other| (other == var).then_some(value));
        let (on, off) = (outside_with(true)?, outside_with(false)?);
        let switched = space.bdd.choice(self.0, off, on)?;
        let depending = space.and(set, switched)?;
        Ok(if space.is_empty(depending)? { Set::FALSE } else { depending })
    }
}
