//! Diagrams as a help to a search, which goes on without them where they cost too much.

use super::{Encoding, System, Values};
use crate::features::{Scope, Space};
use crate::model::Model;
use crate::{Engine, ErrorKind, Limit, Limits, Result, tuning};

impl<'m> System<'m> {
    /// Whether diagrams may help with `model`. A user who allows fewer states than a small model has wants refam to
    /// give up there.
    pub fn may_help(model: &Model, limits: &Limits) -> bool {
        let is_bounded = limits.max_states < tuning::STATES_OF_A_SMALL_MODEL;
        model.has_commands() && limits.engine.map_or(!is_bounded, |engine| engine == Engine::Diagrams)
    }

    /// `N` copies of `model` in one encoding, for the scope of `space`. They count their own steps. `None` if they
    /// may not help, reach a limit, or cost too much and were not asked for.
    pub fn copies<const N: usize>(
        model: &'m Model,
        values: Values,
        space: &mut Space,
        limits: &Limits,
    ) -> Result<Option<[Self; N]>> {
        let products = space.scope();
        with_help_of_diagrams(model, limits, tuning::STEPS_FOR_HELPING_DIAGRAMS, |own| {
            Self::of([(model, &Scope::all()); N], values, space, products, own)
        })
    }
}

/// The result of `job`, which gets limits for diagrams. `None` if they may not help with `model`, reach a limit, or
/// take more than `steps` and were not asked for.
pub(super) fn with_help_of_diagrams<T>(
    model: &Model,
    limits: &Limits,
    steps: u64,
    job: impl FnOnce(&Limits) -> Result<T>,
) -> Result<Option<T>> {
    if !System::may_help(model, limits) {
        return Ok(None);
    }
    let own = limits.for_engine(Engine::Diagrams, u64::MAX);
    let result = attempt(&own, if limits.uses_diagrams() { u64::MAX } else { steps }, || job(&own))?;
    if result.is_some() {
        limits.adopt(&own);
    }
    Ok(result)
}

impl Encoding {
    /// The result of `job` on the diagrams of [`System::copies`]. `None` if it takes more than `steps`, or reaches a limit.
    pub fn attempt<T>(&self, steps: u64, job: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        attempt(self.diagrams.limits(), steps, job)
    }
}

/// The result of `job`, which works within `limits`. `None` if it takes more than `steps`, or reaches a limit.
pub(super) fn attempt<T>(limits: &Limits, steps: u64, job: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
    limits.set_budget(limits.steps().saturating_add(steps));
    let outcome = job();
    limits.set_budget(u64::MAX);
    match outcome.as_ref().map_err(|error| error.kind()) {
        // A budget ends a job as if its time were up.
        Err(ErrorKind::Limit(Limit::Timeout)) => limits.check_time().map(|()| None),
        Err(ErrorKind::Limit(_)) => Ok(None),
        _ => outcome.map(Some),
    }
}
