//! The interactions that an array has to hold.

use super::solver::Solver;
use super::table::insert;
use super::{Filter, Setting};
use crate::Limit;
use crate::features::cnf::Lit;

pub(super) const MAX_STRENGTH: usize = Limit::Strength.most();

/// An interaction: values of different parameters.
#[derive(Clone, Copy)]
pub(super) struct Tuple {
    values: [Lit; MAX_STRENGTH],
    len: u8,
}

impl Tuple {
    pub fn empty() -> Self {
        Self { values: [Lit::positive(0); MAX_STRENGTH], len: 0 }
    }

    #[inline]
    pub fn with(mut self, value: Lit) -> Self {
        self.values[usize::from(self.len)] = value;
        self.len += 1;
        self
    }
}

impl std::ops::Deref for Tuple {
    type Target = [Lit];

    #[inline]
    fn deref(&self) -> &[Lit] {
        &self.values[..usize::from(self.len)]
    }
}

pub(super) struct Demand<'a> {
    /// Sets of values, each with the size of the interactions to cover among them.
    pub groups: Vec<(Vec<u64>, usize)>,
    filter: Option<Filter<'a>>,
    /// By literal.
    settings: Vec<Setting>,
}

impl<'a> Demand<'a> {
    pub fn new(solver: &Solver, groups: &[(&[usize], usize)], filter: Option<Filter<'a>>) -> Self {
        let mut settings = vec![(0, 0); 64 * solver.width];
        for (parameter, values) in solver.values.iter().enumerate() {
            for (at, value) in values.iter().enumerate() {
                settings[value.lidx()] = (parameter, at);
            }
        }
        let values = |members: &[usize]| {
            let mut set = vec![0; solver.width];
            for &value in members.iter().flat_map(|&member| &solver.values[member]) {
                insert(&mut set, value);
            }
            set
        };
        let groups = groups.iter().filter(|group| group.1 > 0);
        Self {
            groups: groups.map(|&(members, strength)| (values(members), strength)).collect(),
            filter,
            settings,
        }
    }

    /// Whether the interaction of `prefix` and `last`, which lies in a group, has to be covered.
    #[inline]
    pub fn wants(&self, prefix: &Tuple, last: Lit) -> bool {
        self.filter.is_none_or(|wanted| {
            let mut settings = [self.settings[last.lidx()]; MAX_STRENGTH];
            for (slot, value) in settings.iter_mut().zip(prefix.iter()) {
                *slot = self.settings[value.lidx()];
            }
            wanted(&settings[..=prefix.len()])
        })
    }

    pub fn is_filtered(&self) -> bool {
        self.filter.is_some()
    }
}
