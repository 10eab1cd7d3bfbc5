//! Working out less than all steps of all regions, which may be exponentially many.

use super::partition::{Partition, TRUNK};
use super::{Region, VertexId};
use crate::features::{Expr, Product};
use crate::model::OriginId;
use crate::{Limit, Limits, Result, tuning};

/// Which steps of a machine are wanted, and how much of each.
#[derive(Clone, Copy)]
pub(super) struct Focus<'a> {
    /// With this, only the trunk and these leaves are there, and runs keep a trail.
    pub parts: Option<(&'a Partition, [usize; 2])>,
    /// With this, the branches that the product cannot take may be left out.
    pub product: Option<&'a Product>,
    /// A step that can go more ways is [`Limit::StepBranches`].
    pub most_branches: usize,
    /// With these, each run counts as work, so that a state with very many steps can be given up.
    pub limits: Option<&'a Limits>,
}

impl Focus<'_> {
    pub const ALL: Self =
        Self { parts: None, product: None, most_branches: Limit::StepBranches.most(), limits: None };

    pub fn hides(self, vertex: VertexId) -> bool {
        self.hides_part(|partition| partition.part_of(vertex))
    }

    pub fn hides_region(self, region: Region) -> bool {
        self.hides_part(|partition| partition.part_of_region(region))
    }

    fn hides_part(self, part: impl Fn(&Partition) -> usize) -> bool {
        self.parts
            .is_some_and(|(partition, [first, second])| ![TRUNK, first, second].contains(&part(partition)))
    }

    /// False if the product fails `guard`.
    pub fn allows(self, guard: &Expr) -> bool {
        self.product.is_none_or(|product| product.satisfies(guard))
    }

    /// Fails if one state has so many steps that they would fill the memory, or are more than the focus wants.
    pub fn check_work(self, steps: usize) -> Result<()> {
        Limit::StepBranches.check_against(self.most_branches * tuning::STEPS_OF_A_STATE_PER_BRANCH, steps)
    }

    /// Counts a run that has taken this many `links` among this many `active` vertices.
    pub fn spend(self, links: usize, active: usize) -> Result<()> {
        self.limits.map_or(Ok(()), |limits| {
            limits.spend(tuning::STEPS_OF_A_STEP_OF_A_CHART + active * (1 + links) / 2)
        })
    }

    pub fn check_branches(self, count: usize) -> Result<()> {
        Limit::StepBranches.check_against(self.most_branches, count)
    }
}

/// One thing that a run has done.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Deed {
    /// It began with a transition from this state.
    Fired(VertexId),
    /// It performed the effect of an arrow from this vertex.
    Followed(VertexId, Option<OriginId>),
    Exited(VertexId),
    Entered(VertexId),
    /// It went on from a pseudostate.
    Passed(VertexId),
    /// It turned to the next branch of this fork or join.
    Turned(VertexId),
    /// It noted that a region may have to start by default, and later saw to that.
    Opened(Region),
    Filled(Region),
    Terminated,
    /// It would have entered this hidden vertex.
    Aimed(VertexId),
    /// It took it that all hidden branches had come to this join, or that one had not.
    Assumed {
        join: VertexId,
        is_complete: bool,
    },
}

/// A deed, with how many outputs and origins the run had before it.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub deed: Deed,
    pub outputs: usize,
    pub origins: usize,
}
