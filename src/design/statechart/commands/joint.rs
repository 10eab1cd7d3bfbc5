//! Steps that several parts take together, each part choosing on its own.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::{HashMap, HashSet};

use super::super::partition::TRUNK;
use super::trail::{Share, Time};
use crate::features::Expr;
use crate::model::{Action, OriginId};
use crate::{Limit, Result};

/// What one part does in a step. Its source and its target are positions among the part's states.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Move {
    pub source: usize,
    pub target: usize,
    pub guard: Expr,
    pub share: Share,
    pub marks: u32,
}

/// Each step has one move of every part, such that each needed mark is on one of them. Other parts stay as they are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Joint {
    pub action: Action,
    pub parts: BTreeMap<usize, Vec<Move>>,
    pub needed: u32,
    /// Whether its steps leave the state in which the machine has not started.
    pub starts: bool,
    /// The links that all its steps take in the trunk, and in a leaf that they lead out of.
    pub leading_origins: Vec<OriginId>,
}

impl Move {
    pub fn staying_in(state: usize) -> Self {
        Self { source: state, target: state, guard: Expr::True, share: Share::default(), marks: 0 }
    }

    pub fn has_outputs(&self) -> bool {
        !self.share.due.is_empty()
    }
}

impl Joint {
    /// Each move with its part.
    pub fn moves(&self) -> impl Iterator<Item = (usize, &Move)> {
        self.parts.iter().flat_map(|(&part, moves)| moves.iter().map(move |own| (part, own)))
    }

    pub fn has_outputs(&self) -> bool {
        self.moves().any(|(_, own)| own.has_outputs())
    }

    /// The steps whose moves are all `wanted`, if there are any.
    pub fn with_all(&self, wanted: impl Fn(usize, &Move) -> bool) -> Option<Self> {
        let kept = |(&part, moves): (&usize, &Vec<Move>)| {
            let moves = Vec::from_iter(moves.iter().filter(|own| wanted(part, own)).cloned());
            (!moves.is_empty()).then_some((part, moves))
        };
        self.with_parts(self.parts.iter().map(kept).collect::<Option<_>>()?).simplified()
    }

    /// The steps in which some move is `wanted`, if there are any.
    pub fn with_some(mut self, wanted: impl Fn(usize, &Move) -> bool) -> Result<Option<Self>> {
        Limit::ChartConditions.check(self.needed.count_ones() as usize + 1)?;
        let mark = 1 << self.needed.trailing_ones();
        self.needed |= mark;
        for (&part, moves) in &mut self.parts {
            moves.iter_mut().filter(|own| wanted(part, own)).for_each(|own| own.marks |= mark);
        }
        Ok(self.simplified())
    }

    pub fn with_parts(&self, parts: BTreeMap<usize, Vec<Move>>) -> Self {
        Self { action: self.action.clone(), parts, leading_origins: self.leading_origins.clone(), ..*self }
    }

    /// Without the marks that one part settles alone. `None` if it plainly has no steps.
    pub fn simplified(mut self) -> Option<Self> {
        for mark in (0..u32::BITS).map(|bit| 1 << bit) {
            if self.needed & mark == 0 {
                continue;
            }
            let is_marked = |own: &Move| own.marks & mark != 0;
            let mut able =
                Vec::from_iter(self.parts.values_mut().filter(|moves| moves.iter().any(is_marked)));
            match &mut able[..] {
                [] => return None,
                [only] => only.retain(is_marked),
                _ => {}
            }
            if able.iter().any(|moves| moves.iter().all(is_marked)) {
                self.needed &= !mark;
            }
        }
        self.parts.values_mut().flatten().for_each(|own| own.marks &= self.needed);
        self.parts.values().all(|moves| !moves.is_empty()).then_some(self)
    }
}

/// Unites the joints that differ only in what the trunk does.
pub(super) fn united(joints: Vec<Joint>) -> Vec<Joint> {
    let (mut positions, mut of_trunk) = (HashMap::new(), Vec::new());
    for mut joint in joints {
        let moves = joint.parts.remove(&TRUNK).unwrap_or_default();
        joint.leading_origins.clear();
        let at = *positions.entry(joint).or_insert(of_trunk.len());
        of_trunk.resize(positions.len(), Vec::new());
        of_trunk[at].extend(moves);
    }
    let mut joints = Vec::from_iter(positions);
    joints.sort_unstable_by_key(|(_, at)| *at);
    let with_trunk = |((mut joint, _), mut moves): ((Joint, usize), Vec<Move>)| {
        // So the joint does not depend on the order in which the states were explored.
        moves.sort_by_key(|own| own.source);
        joint.parts.insert(TRUNK, moves);
        joint
    };
    joints.into_iter().zip(of_trunk).map(with_trunk).collect()
}

/// True only if the outputs that are due after one of these `joints` always tell whose they are, given the links and
/// the targets of the step. If not, two lists of shares may stand for one state of the model.
pub(super) fn have_distinct_outputs<'a>(joints: impl Iterator<Item = &'a Joint>) -> bool {
    let mut alike = HashMap::<_, Vec<_>>::new();
    for joint in joints.filter(|joint| joint.has_outputs()) {
        alike.entry((&joint.leading_origins, joint.parts[&TRUNK][0].target)).or_default().push(joint);
    }
    alike.values().all(|joints| {
        let mut uses = HashMap::<usize, usize>::new();
        joints
            .iter()
            .flat_map(|joint| joint.parts.keys())
            .for_each(|&part| *uses.entry(part).or_default() += 1);
        // A place is a part and a time. Where the links decide the outputs, any names will do. Elsewhere, the names
        // must occur in no other place.
        let (mut first_shares, mut undecided) = (HashMap::new(), HashSet::new());
        let mut places = HashMap::<usize, BTreeSet<(usize, &Time)>>::new();
        for (part, Move { target, share, .. }) in joints.iter().flat_map(|joint| joint.moves()) {
            let first: &Share =
                first_shares.entry((part, target, Vec::from_iter(share.links()))).or_insert(share);
            if first.origins != share.origins {
                return false;
            }
            let may_stay_out = share.origins.is_empty() && uses[&part] < joints.len();
            for (time, output) in share.due.iter().chain(&first.due) {
                places.entry(*output).or_default().insert((part, time));
                let [own, others] = [share, first].map(|it| it.due.iter().filter(move |due| due.0 == *time));
                if may_stay_out || own.ne(others) {
                    undecided.insert((part, time));
                }
            }
        }
        places
            .values()
            .all(|places| places.len() == 1 || places.iter().all(|place| !undecided.contains(place)))
    })
}
