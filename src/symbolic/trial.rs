//! Choosing among orders of the variables by trying them.
//!
//! The cost of an order foretells the size of the last diagram, but not of those on the way. A pipeline can take a
//! hundred times as long upside down, and shared variables are best above the components in some models and below
//! them in others. So if saturation in the first order does not end soon, each other order gets as many steps. The one
//! that has reached the most states then goes on from there.

use std::cmp::Reverse;
use std::sync::Arc;

use super::encoding::Encoding;
use super::items::Items;
use super::system::System;
use crate::features::{Set, Space};
use crate::model::Model;
use crate::model::commands::Commands;
use crate::{Limits, Result, tuning};

/// What the trials of all orders share.
pub(super) struct Trials<'t, 'm> {
    pub models: &'t [&'m Model],
    pub products: Set,
    pub most_nodes: usize,
    pub limits: &'t Limits,
}

/// The systems of all models in one order.
struct Trial<'m> {
    systems: Vec<System<'m>>,
    /// How many of them have all their reachable states.
    explored: usize,
}

impl<'m> Trials<'_, 'm> {
    /// The systems of the models, which have these `commands`, with all their reachable states.
    pub fn explored_systems(&self, commands: Vec<Commands>, space: &mut Space) -> Result<Vec<System<'m>>> {
        let items = Items::new(&commands, space.feature_names());
        let mut orders = items.orders(&commands, space.feature_model()).into_iter();
        let mut encoding = |order: Vec<usize>, commands: &[Commands]| {
            Encoding::new(commands, &items, &order, space, self.products, self.most_nodes, self.limits)
        };
        let first_step = self.limits.steps();
        let mut best = self.trial(encoding(orders.next().unwrap_or_default(), &commands)?, commands)?;
        let setup_steps = self.limits.steps() - first_step;
        // To set up another order takes about as long again, which must be in proportion.
        let steps = self.limits.budget(tuning::STEPS_OF_A_TRIAL.max(setup_steps));
        best.explore(steps)?;
        for order in orders {
            if best.is_complete() {
                break;
            }
            let commands = Vec::from_iter(best.systems.iter().map(|system| system.commands.clone()));
            match encoding(order, &commands).and_then(|it| self.brief_trial(it, commands, steps)) {
                Ok(other) if other.is_better_than(&best)? => best = other,
                Ok(_) => {}
                // The best order may get by with less memory or fewer nodes. It cannot with less time.
                Err(limit) if limit.is_limit() => self.limits.check_time()?,
                Err(error) => return Err(error),
            }
        }
        best.explore(u64::MAX)?;
        Ok(best.systems)
    }

    fn trial(&self, encoding: Encoding, commands: Vec<Commands>) -> Result<Trial<'m>> {
        let (encoding, sides) = (Arc::new(encoding), self.models.iter().zip(commands).enumerate());
        let systems =
            sides.map(|(side, (model, commands))| System::new(model, commands, encoding.clone(), side));
        Ok(Trial { systems: systems.collect::<Result<_>>()?, explored: 0 })
    }

    /// A trial that has explored for these `steps`. In a bad order, one relation can be exponential, so making the
    /// relations gets no more than twice as many.
    fn brief_trial(&self, encoding: Encoding, commands: Vec<Commands>, steps: u64) -> Result<Trial<'m>> {
        let diagrams = encoding.diagrams.clone();
        let mut trial = diagrams
            .within_steps(2 * steps.max(tuning::STEPS_OF_A_TRIAL), || self.trial(encoding, commands))?;
        trial.explore(steps).map(|()| trial)
    }
}

impl Trial<'_> {
    /// Explores for about this many `steps` in each system.
    fn explore(&mut self, steps: u64) -> Result<()> {
        while !self.is_complete() && self.systems[self.explored].explore(steps)? {
            self.explored += 1;
        }
        Ok(())
    }

    fn is_complete(&self) -> bool {
        self.explored == self.systems.len()
    }

    /// An order in which the valid products have no small diagram seems to get further, since it lets in others too.
    fn is_better_than(&self, other: &Self) -> Result<bool> {
        let is_exact = |trial: &Self| trial.systems.iter().all(|system| system.encoding.is_exact);
        Ok(is_exact(self) >= is_exact(other) && self.progress()? > other.progress()?)
    }

    /// More is better: the explored systems, then the logarithm of the states that the next one has reached, and
    /// among equals the smaller diagram.
    fn progress(&self) -> Result<impl Ord + use<>> {
        let of_next = |next: &System| -> Result<_> {
            let pairs = next.reachable.count(next.encoding.level_count())?;
            Ok((pairs.bits(), Reverse(next.reachable.node_count())))
        };
        Ok((self.explored, self.systems.get(self.explored).map(of_next).transpose()?))
    }
}
