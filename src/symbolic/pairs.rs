//! Pairs of states of one model, in an encoding that has two copies of it.

use hashbrown::HashSet;

use super::diagrams::{Level, States};
use super::encoding::{Encoding, Time};
use super::{Point, Relation, Relations};
use crate::Result;
use crate::model::commands::Slot;

impl Encoding {
    /// The variables for each bit of a state, in the first copy and in the second.
    fn bits_of_both(&self, time: Time) -> impl Iterator<Item = (Level, Level)> {
        let [first, second] = [0, 1].map(|copy| &self.slot_levels[copy]);
        (0..first.len()).flat_map(move |slot| first.of(slot, time).zip(second.of(slot, time)))
    }

    fn equal(&self, bits: impl Iterator<Item = (Level, Level)>) -> Result<States> {
        let each =
            bits.map(|(first, second)| self.diagrams.variable(first)?.iff(&self.diagrams.variable(second)?));
        self.diagrams.all(each.collect::<Result<Vec<_>>>()?)
    }

    /// The pairs of equal states.
    pub fn diagonal(&self) -> Result<States> {
        self.equal(self.bits_of_both(Time::Before))
    }

    /// A step of both copies at once. Where the `first` has a step that writes what that of the `second` does, it takes
    /// no other. So equal states stay equal, even if the model is not deterministic.
    pub fn in_lock_step(&self, first: &Relation, second: &Relation) -> Result<Relation> {
        let [of_first, of_second] = [first, second].map(|relation| levels_of(&relation.after));
        let written =
            self.bits_of_both(Time::After).filter(|it| of_first.contains(&it.0) && of_second.contains(&it.1));
        let alike = self.equal(written)?;
        let both = first.together_with(second)?;
        let can_be_alike = both.steps.and_exists(&alike, &first.after)?;
        both.starting_in(&alike.or(&can_be_alike.complement())?)
    }

    /// `point` with these `values` in the `slots` of one `copy`. `None` if a slot does not list its value.
    pub fn with_values(
        &self,
        mut point: Point,
        copy: usize,
        slots: &[Slot],
        values: &[i64],
    ) -> Option<Point> {
        for (at, (slot, value)) in slots.iter().zip(values).enumerate() {
            let code = slot.values.binary_search(value).ok()?;
            for (bit, level) in self.slot_levels[copy].of(at, Time::Before).rev().enumerate() {
                point.0[level as usize] = code >> bit & 1 == 1;
            }
        }
        Some(point)
    }

    /// The number of one of `relations` that has a step from `source` to `target`.
    pub fn relation_between(&self, relations: &Relations, source: &Point, target: &Point) -> Option<usize> {
        let (mut step, mut changed) = (source.clone(), Vec::new());
        for (before, after) in self.bits_of_both(Time::Before).zip(self.bits_of_both(Time::After)) {
            for (before, after) in [(before.0, after.0), (before.1, after.1)] {
                step.0[after as usize] = target.0[before as usize];
                if source.0[before as usize] != target.0[before as usize] {
                    changed.push(after);
                }
            }
        }
        let writes_all = |relation: &Relation| {
            let written = levels_of(&relation.after);
            changed.iter().all(|level| written.contains(level))
        };
        relations.iter().find(|(_, it)| step.is_in(&it.steps) && writes_all(it)).map(|&(number, _)| number)
    }
}

/// The variables of a `cube`.
fn levels_of(cube: &States) -> HashSet<Level> {
    let rests =
        std::iter::successors(Some(cube.clone()), |rest| Some(rest.branches(rest.tested()?)[1].clone()));
    rests.filter_map(|rest| rest.tested()).collect()
}
