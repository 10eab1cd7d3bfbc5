//! The ways in which a machine starts, part by part, and the first steps that they make.

use std::collections::{BTreeMap, BTreeSet};

use super::super::machine::Machine;
use super::super::partition::{Nesting, TRUNK};
use super::super::situation::Situation;
use super::super::start::Start;
use super::joint::{Joint, Move};
use super::parts::Parts;
use super::trail::Time;
use crate::features::{Expr, Set, Space};
use crate::model::Action;
use crate::model::compose::Term;
use crate::{Limit, Limits, Result};

impl Joint {
    /// The products that have one of its steps, if it needs no marks.
    fn products(&self) -> Expr {
        Expr::all(self.parts.values().map(|moves| Expr::any(moves.iter().map(|own| own.guard.clone()))))
    }

    /// This way to start, without the moves that no valid product makes.
    pub fn in_valid_products(mut self, space: &mut Space) -> Result<Option<Self>> {
        let products = space.of(&self.products())?;
        for moves in self.parts.values_mut() {
            for own in std::mem::take(moves) {
                let guard = space.function(&own.guard)?;
                moves.extend(space.meet(products, guard)?.then_some(own));
            }
        }
        Ok(self.simplified())
    }

    /// The steps that give the first output of this way to start. `outputs` are the chart's.
    pub fn first_outputs(&self, outputs: &[String]) -> Vec<Self> {
        let firsts =
            BTreeSet::from_iter(self.moves().filter_map(|(part, own)| Some((own.share.due.first()?, part))));
        let steps = firsts.into_iter().filter_map(|(first, speaker)| {
            let mut joint = self.with_all(|part, own| match own.share.due.first() {
                own if part == speaker => own == Some(first),
                own => own.is_none_or(|own| own > first),
            })?;
            joint.parts.get_mut(&speaker)?.iter_mut().for_each(|own| own.share = own.share.rest());
            Some(Self { action: Action::new(&outputs[first.1]), ..joint })
        });
        steps.collect()
    }

    /// This way to start, which has no outputs, and then `step`. The links of the start come last, from the time
    /// `late` on.
    pub fn followed_by(&self, step: &Self, late: &Time) -> Option<Self> {
        let (unstarted, mut parts) = (vec![Move::staying_in(0)], BTreeMap::new());
        for &part in BTreeSet::from_iter(self.parts.keys().chain(step.parts.keys())) {
            let mut moves = Vec::new();
            for first in self.parts.get(&part).unwrap_or(&unstarted) {
                let staying = vec![Move::staying_in(first.target)];
                for second in
                    step.parts.get(&part).unwrap_or(&staying).iter().filter(|it| it.source == first.target)
                {
                    let mut share = second.share.clone();
                    share.add_origins(
                        first.share.origins.iter().map(|(time, it)| ([&late[..], time].concat(), *it)),
                    );
                    moves.push(Move {
                        source: 0,
                        guard: first.guard.clone() & second.guard.clone(),
                        share,
                        ..*second
                    });
                }
            }
            if moves.is_empty() {
                return None;
            }
            parts.insert(part, moves);
        }
        let mut joint = Self { starts: true, ..step.with_parts(parts) };
        // As in any step, the links of the trunk come before those of a leaf that leads.
        let of_leaf = step.leading_origins.iter().skip(step.parts[&TRUNK][0].share.origins.len());
        joint.leading_origins = joint.parts[&TRUNK][0].share.links().chain(of_leaf.copied()).collect();
        joint.simplified()
    }
}

impl Start {
    /// The start of a machine whose ways to start are too many to list, and `None` for any other. Many optional
    /// regions make it so.
    pub(in super::super) fn of_many_ways(
        machine: &Machine,
        outputs: &[String],
        space: &mut Space,
        limits: &Limits,
    ) -> Result<Option<Self>> {
        let nesting = Nesting::new(machine);
        let partition = nesting.partition(|_| false);
        let mut parts = Parts::new(&nesting, &partition, None, outputs, limits)?;
        let ways = parts.joints()?;
        let count = |way: &Joint| way.parts.values().map(|moves| moves.len() as f64).product::<f64>();
        if !parts.entangled.is_empty()
            || ways.iter().map(count).sum::<f64>() <= Limit::StepBranches.most() as f64
        {
            return Ok(None);
        }
        let possible_origins =
            ways.iter().flat_map(Joint::moves).flat_map(|(_, own)| own.share.links()).collect();
        let mut start = Self::unlisted(possible_origins);
        let (mut valid_ways, mut started) = (Vec::new(), Set::FALSE);
        for way in ways {
            valid_ways.extend(way.in_valid_products(space)?);
        }
        for way in &valid_ways {
            let products = space.of(&way.products())?;
            start.is_determined &= !space.meet(started, products)?;
            started = space.or(started, products)?;
            for moves in way.parts.values() {
                let mut earlier = Set::FALSE;
                for own in moves {
                    let guard = space.function(&own.guard)?;
                    start.is_determined &= !space.meet(earlier, guard)?;
                    let own = space.and(products, guard)?;
                    earlier = space.or(earlier, own)?;
                }
            }
        }
        let situation = |part: usize, own: &Move| &parts.states[part][own.target].situation;
        if let [only] = &valid_ways[..]
            && only.parts.values().all(|moves| moves.len() == 1)
            && space.is_subset(space.valid(), started)?
        {
            let mut origins = Vec::from_iter(only.moves().flat_map(|(_, own)| &own.share.origins));
            origins.sort_by_key(|(time, _)| time);
            start.origins = origins.into_iter().map(|(_, origin)| *origin).collect();
            let at = only.moves().fold(Situation::default(), |at, (part, own)| at.with(situation(part, own)));
            start.situation = (!only.has_outputs()).then_some(at);
        }
        let (silent, mut ended) =
            (valid_ways.iter().filter_map(|it| it.with_all(|_, own| !own.has_outputs())), Vec::new());
        for way in silent.filter(|_| start.is_determined) {
            let products = way.products();
            let is_active = |vertex| {
                let moves = way.parts.get(&partition.part_of(vertex)).into_iter().flatten();
                let there =
                    moves.filter(|own| situation(partition.part_of(vertex), own).active.contains(&vertex));
                Term::any(there.map(|own| Term::guard(own.guard.clone())))
            };
            ended.extend(
                Some(nesting.has_ended(&is_active).can_be(true))
                    .filter(|it| *it != Expr::False)
                    .map(|it| it & products.clone()),
            );
            start.silent.extend(
                way.moves()
                    .map(|(part, own)| (products.clone() & own.guard.clone(), situation(part, own).clone())),
            );
        }
        start.ended_when = Expr::any(ended);
        Ok(Some(start))
    }
}
