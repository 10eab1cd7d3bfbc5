//! Making the systems of a question, in an encoding that is large enough for them.

use super::system::System;
use super::trial::Trials;
use crate::features::{Scope, Set, Space};
use crate::model::Model;
use crate::model::commands::Slot;
use crate::{Error, ErrorKind, Limit, Limits, Result, tuning};

/// Gives the result of `job` on the `models`, which share one encoding. A model that must be explored first is
/// explored for the scope beside it. `space` must know the conditions of the models, and all that `job` asks about.
///
/// Tables of nodes cannot grow, and a large one takes long to set up. So `job` runs again with a larger one if it
/// reaches [`Limit::StateNodes`]. It must pass that error on, and leave nothing half done.
///
/// Fails if a step goes wrong in one of `products`.
pub(crate) fn with_systems<'m, const N: usize, T>(
    models: [(&'m Model, &Scope); N],
    space: &mut Space,
    products: Set,
    limits: &Limits,
    mut job: impl FnMut([System<'m>; N], &mut Space) -> Result<T>,
) -> Result<T> {
    let mut capacity = Capacity {
        nodes: tuning::FEWEST_NODES_OF_STATE_SETS,
        near_values: tuning::FEWEST_VALUES_OF_A_WIDE_RANGE,
        values: Values::AsListed,
    };
    loop {
        capacity.nodes = capacity.nodes.min(limits.max_state_nodes);
        let outcome =
            capacity.systems(models, space, products, limits).and_then(|systems| job(systems, space));
        match outcome.as_ref().map_err(Error::kind) {
            Err(ErrorKind::Limit(Limit::StateNodes)) if capacity.nodes < limits.max_state_nodes => {
                capacity.nodes *= tuning::GROWTH_OF_NODE_TABLES;
            }
            _ => return outcome,
        }
    }
}

impl<'m> System<'m> {
    /// The systems of [`with_systems`] with the largest table of nodes, for a caller who keeps them.
    pub(super) fn of<const N: usize>(
        models: [(&'m Model, &Scope); N],
        values: Values,
        space: &mut Space,
        products: Set,
        limits: &Limits,
    ) -> Result<[Self; N]> {
        let mut capacity = Capacity {
            nodes: limits.max_state_nodes,
            near_values: tuning::FEWEST_VALUES_OF_A_WIDE_RANGE,
            values,
        };
        capacity.systems(models, space, products, limits)
    }
}

/// Which values the slots of a system have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Values {
    /// Those that the commands list.
    AsListed,
    /// Also [those that a faulty model may need](Slot::add_spare_values).
    WithSpares,
}

/// How large an encoding is made.
struct Capacity {
    nodes: usize,
    /// See [`Model::commands`].
    near_values: usize,
    values: Values,
}

impl Capacity {
    /// Lists more values of wide ranges until no product leaves them.
    fn systems<'m, const N: usize>(
        &mut self,
        models: [(&'m Model, &Scope); N],
        space: &mut Space,
        products: Set,
        limits: &Limits,
    ) -> Result<[System<'m>; N]> {
        let _phase = limits.phase("exploring sets of states");
        limits.note_diagrams();
        loop {
            let commands =
                models.iter().map(|(model, scope)| model.commands(self.near_values, scope, limits));
            let mut commands = commands.collect::<Result<Vec<_>>>()?;
            if self.values == Values::WithSpares {
                commands.iter_mut().flat_map(|it| &mut it.slots).for_each(Slot::add_spare_values);
            }
            let bits = commands.iter().flat_map(|it| &it.slots).map(Slot::bits).sum::<usize>();
            if bits > tuning::BITS_FOR_THE_FIRST_TABLE {
                let second = tuning::FEWEST_NODES_OF_STATE_SETS * tuning::GROWTH_OF_NODE_TABLES;
                self.nodes = self.nodes.max(second).min(limits.max_state_nodes);
            }
            let trials =
                Trials { models: &models.map(|(model, _)| model), products, most_nodes: self.nodes, limits };
            let mut systems = Vec::new();
            for system in trials.explored_systems(commands, space)? {
                if limits.keeps_statistics() {
                    limits.note_states(system.reachable_count()?.clone());
                }
                if system.stays_within_listed_values(space)? {
                    systems.push(system);
                }
            }
            if let Ok(systems) = systems.try_into() {
                return Ok(systems);
            }
            self.near_values *= tuning::GROWTH_OF_RANGES;
            Limit::SlotValues.check(self.near_values)?;
        }
    }
}
