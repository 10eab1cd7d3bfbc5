//! Images of sets of states under relations, and their fixpoints by saturation (Ciardo, Lüttgen and
//! Siminiceanu, 2001; with a constraint, Zhao and Ciardo, 2009).
//!
//! A relation tests and changes nothing above its first variable. So it can be applied to each node of that
//! level alone. Saturation closes the nodes under their relations from the leaves up, and so never builds the
//! sets of a breadth-first search, which are often far larger than the last one.

use std::sync::OnceLock;

use hashbrown::HashMap;

use super::diagrams::{Level, States};
use super::encoding::{Encoding, Time};
use super::path::Point;
use super::terms::Slots;
use crate::{Result, tuning};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Forwards,
    Backwards,
}

/// Steps that change some slots, and leave the others as they are.
#[derive(Clone)]
pub(crate) struct Relation {
    /// Over the features, the slots before a step, and the written slots after it.
    pub steps: States,
    /// The cubes of the written slots.
    before: States,
    pub(super) after: States,
    /// Where the written slots keep their values. A relational product with it renames them.
    unchanged: States,
    /// Where a step can end, once that has been asked.
    targets: OnceLock<States>,
}

impl Relation {
    pub(super) fn new(steps: States, slots: &Slots, written: &[usize]) -> Result<Self> {
        Ok(Self {
            steps,
            before: slots.variables(written.iter().copied(), Time::Before)?,
            after: slots.variables(written.iter().copied(), Time::After)?,
            unchanged: slots.unchanged(written.iter().copied(), [Time::Before, Time::After])?,
            targets: OnceLock::new(),
        })
    }

    /// Just the steps that start in `states`.
    pub fn starting_in(&self, states: &States) -> Result<Self> {
        Ok(Self { steps: self.steps.and(states)?, targets: OnceLock::new(), ..self.clone() })
    }

    /// A step of each relation at once. They are of different models.
    pub fn together_with(&self, other: &Self) -> Result<Self> {
        self.widened_by(other, self.steps.and(&other.steps)?)
    }

    /// A step of either relation.
    pub fn or(&self, other: &Self) -> Result<Self> {
        let framed = |own: &Self, other: &Self| own.steps.and(&other.unchanged.exists(&own.after)?);
        self.widened_by(other, framed(self, other)?.or(&framed(other, self)?)?)
    }

    /// The relation with these `steps`, which writes what either relation does.
    fn widened_by(&self, other: &Self, steps: States) -> Result<Self> {
        let (before, after) = (self.before.and(&other.before)?, self.after.and(&other.after)?);
        Ok(Self {
            steps,
            before,
            after,
            unchanged: self.unchanged.and(&other.unchanged)?,
            targets: OnceLock::new(),
        })
    }

    /// How many variables it has for the state after a step.
    pub(super) fn written_bits(&self) -> usize {
        self.after.node_count() - 1
    }

    /// Whether some step ends in `point`. That is far quicker to tell than from where.
    pub(super) fn can_lead_to(&self, point: &Point) -> Result<bool> {
        if let Some(targets) = self.targets.get() {
            return Ok(point.is_in(targets));
        }
        let targets = self.image(&self.steps.diagrams().constant(true), Direction::Forwards)?;
        Ok(point.is_in(self.targets.get_or_init(|| targets)))
    }

    /// Where one step leads from `states`, or from where one leads to them. Going backwards also gives states that
    /// cannot be reached.
    pub fn image(&self, states: &States, direction: Direction) -> Result<States> {
        let (first, second) = match direction {
            Direction::Forwards => (&self.steps, &self.unchanged),
            Direction::Backwards => (&self.unchanged, &self.steps),
        };
        states.and_exists(first, &self.before)?.and_exists(second, &self.after)
    }
}

/// Relations of which any one may take a step.
#[derive(Clone, Default)]
pub(crate) struct Relations {
    /// From the root down: a level, and the relations that start there. Each has its position among those given.
    groups: Vec<(Level, Vec<(usize, Relation)>)>,
}

impl Relations {
    /// Each relation comes with a number by which paths name it.
    pub fn new(relations: impl IntoIterator<Item = (usize, Relation)>, encoding: &Encoding) -> Self {
        let mut groups = std::collections::BTreeMap::<_, Vec<_>>::new();
        for (number, relation) in relations.into_iter().filter(|(_, relation)| !relation.steps.is_empty()) {
            let top = encoding.top_group(&relation.steps).min(encoding.top_group(&relation.before));
            groups.entry(top).or_default().push((number, relation));
        }
        // Small steps go first, so that the costly ones start from more states.
        for relations in groups.values_mut().filter(|relations| relations.len() > 1 && !encoding.is_ordered) {
            relations.sort_by_cached_key(|(_, relation)| relation.written_bits());
        }
        Self { groups: groups.into_iter().collect() }
    }

    /// With their numbers, from the leaves up.
    pub fn iter(&self) -> impl Iterator<Item = &(usize, Relation)> {
        self.groups.iter().rev().flat_map(|(_, relations)| relations)
    }

    /// The union of the [images](Relation::image) of `states`, in one pass over their diagram.
    pub fn image(&self, states: &States, direction: Direction) -> Result<States> {
        Pass::new(self, direction, states).image(states, 0)
    }

    /// Those of `within` that any number of steps connect with `states`, without leaving `within`.
    pub fn reach(&self, states: &States, within: &States, direction: Direction) -> Result<States> {
        Pass::new(self, direction, states).saturate(&states.and(within)?, within, 0)
    }

    /// What these relations lead to from `states`, as far as about this many `steps` find it, and whether that is all.
    pub(super) fn reach_for(&self, states: &States, steps: u64) -> Result<(States, bool)> {
        let last_step = states.diagrams().limits().steps().saturating_add(steps);
        let mut pass = Pass { last_step, ..Pass::new(self, Direction::Forwards, states) };
        let reached = pass.saturate(states, &states.diagrams().constant(true), 0)?;
        Ok((reached, !pass.is_cut_short))
    }

    /// What these relations and the `stimuli` lead to from `states`, if stimuli are given only in `resting` states.
    ///
    /// To build that test into the stimuli would make each depend on all components. Saturation would then get
    /// through just one stimulus and its response in each round, and its sets would count the rounds.
    pub fn reach_with_stimuli(&self, stimuli: &Self, resting: &States, states: &States) -> Result<States> {
        let everything = states.diagrams().constant(true);
        let mut reached = self.reach(states, &everything, Direction::Forwards)?;
        loop {
            let before = reached.clone();
            for (_, stimulus) in stimuli.iter() {
                let mut new = reached.clone();
                while !new.is_empty() {
                    let targets = stimulus.image(&new.and(resting)?, Direction::Forwards)?.minus(&reached)?;
                    new = self.reach(&targets, &everything, Direction::Forwards)?.minus(&reached)?;
                    reached = reached.or(&new)?;
                }
            }
            if reached == before {
                return Ok(reached);
            }
        }
    }

    /// Those of `states` from which steps can go on for ever without leaving them.
    pub fn endless(&self, states: &States) -> Result<States> {
        let mut left = states.clone();
        loop {
            let fewer = left.and(&self.image(&left, Direction::Backwards)?)?;
            if fewer == left {
                return Ok(left);
            }
            left = fewer;
        }
    }
}

/// One recursion over a diagram, with what it has worked out so far.
struct Pass<'a> {
    groups: &'a [(Level, Vec<(usize, Relation)>)],
    direction: Direction,
    /// By a set, its constraint and the first group that applies.
    known: HashMap<(States, States, usize), States>,
    collections: usize,
    /// After this step, saturation is cut short: it applies no more relations, and returns what it has.
    last_step: u64,
    is_cut_short: bool,
}

impl<'a> Pass<'a> {
    fn new(relations: &'a Relations, direction: Direction, states: &States) -> Self {
        Self {
            groups: &relations.groups,
            direction,
            known: HashMap::new(),
            last_step: u64::MAX,
            is_cut_short: false,
            collections: states.diagrams().collections(),
        }
    }

    fn remember(&mut self, key: (States, States, usize), result: &States) {
        // What is remembered is no garbage, so it must go now and then.
        let collections = result.diagrams().collections();
        if collections > self.collections + 1 || self.known.len() > tuning::REMEMBERED_SETS {
            self.known.clear();
            self.collections = collections;
        }
        self.known.insert(key, result.clone());
    }

    /// The image under the groups from `first` on.
    fn image(&mut self, states: &States, first: usize) -> Result<States> {
        let Some((top, relations)) = self.groups.get(first).filter(|_| !states.is_empty()) else {
            return Ok(states.diagrams().constant(false));
        };
        let key = (states.clone(), states.clone(), first);
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let level = states.top();
        let result = if level < *top {
            let [low, high] = states.branches(level);
            States::from_branches(level, [self.image(&low, first)?, self.image(&high, first)?])?
        } else {
            let mut union = self.image(states, first + 1)?;
            for (_, relation) in relations {
                union = union.or(&relation.image(states, self.direction)?)?;
            }
            union
        };
        self.remember(key, &result);
        Ok(result)
    }

    /// The fixpoint under the groups from `first` on. `states` lie `within`.
    fn saturate(&mut self, states: &States, within: &States, first: usize) -> Result<States> {
        let Some((top, relations)) =
            self.groups.get(first).filter(|_| !states.is_empty() && states != within && !self.is_cut_short)
        else {
            return Ok(states.clone());
        };
        let key = (states.clone(), within.clone(), first);
        if let Some(known) = self.known.get(&key) {
            return Ok(known.clone());
        }
        let level = states.top().min(within.top());
        let result = if level < *top {
            let ([low, high], [within_low, within_high]) = (states.branches(level), within.branches(level));
            let branches =
                [self.saturate(&low, &within_low, first)?, self.saturate(&high, &within_high, first)?];
            States::from_branches(level, branches)?
        } else {
            let mut reached = states.clone();
            loop {
                let saturated_below = self.saturate(&reached, within, first + 1)?;
                reached = saturated_below.clone();
                for (_, relation) in relations {
                    let mut new = reached.clone();
                    while !new.is_empty() && !self.is_cut_short {
                        new = relation.image(&new, self.direction)?.and(within)?.minus(&reached)?;
                        reached = reached.or(&new)?;
                        self.is_cut_short = states.diagrams().limits().steps() > self.last_step;
                    }
                }
                if reached == saturated_below {
                    break reached;
                }
            }
        };
        self.remember(key, &result);
        self.remember((result.clone(), within.clone(), first), &result);
        Ok(result)
    }
}
