//! What derivation aims at: for each item, the products in which a test is wanted and possible.

use hashbrown::HashMap;

use super::Deriver;
use crate::features::{Expr, Set, Space};
use crate::model::{ActionId, StateId};
use crate::suite::cover::items::Items;
use crate::suite::cover::{Gap, Obstacle};
use crate::suite::symbolic::{Spellings, Walker};
use crate::{Error, Result, Setting};

pub(super) struct Goals {
    /// By item.
    pub wanted: Vec<Set>,
    pub uncoverable: Vec<Gap>,
}

impl Goals {
    pub fn new(
        deriver: &Deriver,
        walker: &Walker,
        space: &mut Space,
        items: &Items,
        each: bool,
    ) -> Result<Self> {
        let mut wanted = items.coverable(walker, space, |state, _| items.reached[state.index()])?;
        let mut uncoverable = items.uncoverable(walker, space, &wanted)?;
        if let Some(unit) = Unit::of(deriver, space)? {
            let mut telling = HashMap::new();
            for set in &mut wanted {
                if !telling.contains_key(set) {
                    telling.insert(*set, unit.telling(space, *set)?);
                }
                *set = telling[set];
            }
            uncoverable
                .retain(|gap| !matches!(gap.reason, Some(Obstacle::Infeasible | Obstacle::OutOfScope)));
        }
        let Some(longest) = deriver.max_length else { return Ok(Self { wanted, uncoverable }) };
        let within = within(walker, space, longest)?;
        let near = items.coverable(walker, space, |state, spare| within[spare][state.index()])?;
        let mut spellings = Spellings::among(space.scope());
        for item in items.ids() {
            let (all, near) = (wanted[item.index()], near[item.index()]);
            let (possible, too_far) = (space.and(all, near)?, space.minus(all, near)?);
            let is_lost = space.is_empty(possible)?;
            if (each || is_lost) && !space.is_empty(too_far)? {
                let when = spellings.of(space, too_far)?;
                uncoverable.push(items.gap(walker.model, item, Some(when), Some(Obstacle::TooFar)));
            }
            wanted[item.index()] = if is_lost { Set::FALSE } else { possible };
        }
        Ok(Self { wanted, uncoverable })
    }
}

/// By state: the products that reach it in at most `longest` visible steps, in one less, and in two less.
fn within(walker: &Walker, space: &mut Space, longest: usize) -> Result<[Vec<Set>; 3]> {
    let mut reached = vec![Set::FALSE; walker.model.states().len()];
    let mut snapshots = [(); 3].map(|()| reached.clone());
    let mut layer = walker.start(space, space.scope())?;
    for length in 0..=longest {
        let mut next: Vec<(StateId, Set)> = Vec::new();
        for (state, products) in layer {
            let new = space.minus(products, reached[state.index()])?;
            reached[state.index()] = space.or(reached[state.index()], new)?;
            for step in walker.model.outgoing(state).filter(|step| step.action != ActionId::TAU) {
                next.push((step.target, space.and(new, walker.guard(step))?));
            }
        }
        layer = walker.closed(space, next)?;
        walker.limits.check()?;
        for (spare, snapshot) in snapshots.iter_mut().enumerate() {
            if spare == longest - length || layer.is_empty() && spare < longest - length {
                snapshot.clone_from(&reached);
            }
        }
        if layer.is_empty() {
            break;
        }
    }
    Ok(snapshots)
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

    /// The products in which membership of `set` says something about the feature: all of them if
    /// they agree on it, and else those that leave the set when just that feature is switched.
    pub fn telling(self, space: &mut Space, set: Set) -> Result<Set> {
        if !space.meet(set, self.0)? || !space.meet(set, !self.0)? {
            return Ok(set);
        }
        let (var, outside) = (space.bdd.top(self.0), space.minus(space.scope(), set)?);
        let mut outside_with = |value| space.bdd.restrict(outside, |other| (other == var).then_some(value));
        let (on, off) = (outside_with(true)?, outside_with(false)?);
        let switched = space.bdd.choice(self.0, off, on)?;
        let telling = space.and(set, switched)?;
        Ok(if space.is_empty(telling)? { Set::FALSE } else { telling })
    }
}
