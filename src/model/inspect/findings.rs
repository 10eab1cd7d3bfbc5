//! Dead and false-optional transitions, each with its place and its products.

use super::inspector::Inspector;
use crate::features::{Expr, Set, Space};
use crate::model::OriginId;
use crate::model::outline::Written;
use crate::{Location, Result};

/// A dead or a false-optional transition.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Where it was written.
    #[serde(flatten)]
    pub location: Location,
    /// The state that it leaves.
    pub source: String,
    /// Its action.
    pub action: String,
    /// The state that it enters.
    pub target: String,
    /// Its guard, as written.
    pub guard: Expr,
    /// The products that get as far as its guard.
    #[serde(rename = "reached_when")]
    pub reached: Expr,
    /// Whether it is dead although products get to its state: its condition over data never holds
    /// there, or a component that shares its action is never ready.
    pub blocked: bool,
}

#[derive(Default)]
pub(crate) struct Findings {
    pub dead: Vec<Finding>,
    pub false_optional: Vec<Finding>,
}

/// What the products make of one written transition.
#[derive(Clone, Copy)]
pub(crate) struct Usage {
    /// The products that get as far as its guard.
    pub reached: Set,
    /// Whether one of them passes.
    pub is_live: bool,
    /// Its guard, unless that is literally `true`.
    pub guard: Option<Set>,
}

impl Inspector<'_, '_> {
    /// `usages` are by origin. `at_source` gives the products in which the component of a written transition gets to
    /// the state that the transition leaves, be the component there or not.
    pub fn findings(
        &mut self,
        mut usages: Vec<Usage>,
        mut at_source: impl FnMut(OriginId, &mut Space) -> Result<Set>,
    ) -> Result<Findings> {
        for origin in self.model.chart().iter().flat_map(|chart| &chart.start) {
            (usages[origin.index()].reached, usages[origin.index()].is_live) = (self.space.scope(), true);
        }
        let mut findings = Findings::default();
        for (origin, usage) in (0..).map(OriginId::new).zip(usages) {
            if !usage.is_live && self.space.is_empty(usage.reached)? {
                let presence = self
                    .model
                    .written(origin)
                    .map_or(Ok(Set::TRUE), |it| self.space.function(&it.presence))?;
                let waiting = at_source(origin, self.space)?;
                let waiting = self.space.and(waiting, presence)?;
                findings.dead.push(Finding {
                    blocked: !self.space.is_empty(waiting)?,
                    ..self.finding(origin, waiting)?
                });
            } else if !usage.is_live {
                findings.dead.push(self.finding(origin, usage.reached)?);
            } else if let Some(guard) = usage.guard
                && self.space.is_subset(usage.reached, guard)?
            {
                findings.false_optional.push(self.finding(origin, usage.reached)?);
            }
        }
        Ok(findings)
    }

    fn finding(&mut self, origin: OriginId, reached: Set) -> Result<Finding> {
        let Written { source, action, target, guard, .. } = self.lines.written(origin).into_owned();
        let (location, reached) = (self.lines.location(origin), self.condition(reached)?);
        Ok(Finding { location, source, action, target, guard, reached, blocked: false })
    }
}
