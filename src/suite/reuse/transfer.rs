//! Whether one test, and its result, carry over from one product to another.

use super::basis::{Basis, Candidate, union};
use super::reason::{self, Blocked, Cause};
use crate::Result;
use crate::features::{Expr, FeatureId};
use crate::model::walker::Modal;
use crate::model::{OriginId, Transition};
use crate::suite::Test;
use crate::suite::script::Script;
use crate::text::listed;

const FROM: usize = 0;
const TO: usize = 1;

pub(super) struct Transfer<'a> {
    pub basis: Basis<'a>,
    /// [`FROM`] and [`TO`].
    pub sides: [Candidate; 2],
    /// The features in which they differ, in order.
    pub differs: Vec<FeatureId>,
    /// With [`super::Method::Must`], the must reading of their least upper bound.
    pub upper_bound: Option<Modal<'a>>,
}

/// A [`Blocked`] whose features and transitions are still indices.
struct Objection {
    cause: Cause,
    reason: String,
    features: Vec<FeatureId>,
    origins: Vec<OriginId>,
}

impl Objection {
    fn new(cause: Cause, reason: impl Into<String>, features: Vec<FeatureId>) -> Self {
        Self { cause, reason: reason.into(), features, origins: Vec::new() }
    }
}

impl Transfer<'_> {
    /// What keeps `test` or its result from carrying over, if anything does.
    pub fn blocked(&mut self, test: &Test) -> Result<Option<Blocked>> {
        let script = Script::compile(test, &mut self.basis.explorer);
        let objection = match self.against_test(test, &script)? {
            None => self.against_result(test, &script)?,
            objection => objection,
        };
        Ok(objection.map(|Objection { cause, reason, features, origins }| Blocked {
            test: test.id.clone(),
            cause,
            reason,
            features: self.basis.names(features).to_vec(),
            transitions: reason::as_written(self.basis.explorer.graph(), &origins),
        }))
    }

    fn against_test(&mut self, test: &Test, script: &Script) -> Result<Option<Objection>> {
        let mut applies = |side: &mut Candidate| -> Result<bool> {
            Ok(test.is_allowed(side.product()) && self.basis.walker(side).condition(script, true)?)
        };
        let applies = [applies(&mut self.sides[FROM])?, applies(&mut self.sides[TO])?];
        let (side, cause, claim) = match applies {
            [true, true] => return self.against_upper_bound(script),
            [false, true] => (FROM, Cause::NotInSource, format!("it does not apply to {}", self.name(FROM))),
            [true, false] => (TO, Cause::NotInTarget, format!("it does not apply to {}", self.name(TO))),
            [false, false] => (TO, Cause::NotInEither, "it applies to neither".into()),
        };
        if let Some(only) = &test.only_when
            && !self.sides[side].product().satisfies(only)
        {
            let reason = format!("{claim}, as it runs only when {only}");
            return Ok(Some(Objection::new(cause, reason, self.to_blame([only]))));
        }
        let [from, to] = &mut self.sides;
        let (own, other) = if side == FROM { (from, to) } else { (to, from) };
        let other = (cause != Cause::NotInEither).then(|| other.product());
        let steps = reason::obstructing(&mut self.basis.walker(own), other, script)?;
        Ok(Some(self.because_of(&steps, cause, &claim)))
    }

    fn against_upper_bound(&mut self, script: &Script) -> Result<Option<Objection>> {
        let Some(bound) = &mut self.upper_bound else { return Ok(None) };
        let mut walker = bound.walker(&mut self.basis.explorer);
        if walker.condition(script, true)? {
            return Ok(None);
        }
        let steps = reason::obstructing(&mut walker, Some(self.sides[FROM].product()), script)?;
        Ok(Some(self.because_of(&steps, Cause::NotMust, "the least upper bound need not show it")))
    }

    fn against_result(&mut self, test: &Test, script: &Script) -> Result<Option<Objection>> {
        if test.external.is_some() {
            return Ok(Some(Objection::new(Cause::External, "it is external", Vec::new())));
        }
        if !test.reuse {
            return Ok(Some(Objection::new(Cause::Forbidden, "it has \"reuse\": false", Vec::new())));
        }
        let sensitive = self.differing(&self.basis.sensitive);
        if !sensitive.is_empty() {
            let reason = format!("the products differ in the sensitive {}", self.list(&sensitive));
            return Ok(Some(Objection::new(Cause::Sensitive, reason, sensitive)));
        }
        let [from, to] = &mut self.sides;
        let Some((there, here)) = self.basis.verdicts(from, test)?.zip(self.basis.verdicts(to, test)?) else {
            return self.against_footprint(script);
        };
        if there == here {
            return Ok(None);
        }
        let in_implementation = self.basis.implementation_footprint(from, test)?;
        let met = union(self.basis.footprint(from, script)?, &in_implementation);
        let reason = format!("on {} it {there}; on {} it {here}", self.name(FROM), self.name(TO));
        Ok(Some(Objection::new(Cause::Verdicts, reason, self.differing(&met))))
    }

    fn against_footprint(&mut self, script: &Script) -> Result<Option<Objection>> {
        let footprint = self.basis.footprint(&mut self.sides[FROM], script)?;
        let features = self.differing(&footprint);
        if features.is_empty() {
            return Ok(None);
        }
        let origins = reason::naming(&mut self.basis.walker(&mut self.sides[FROM]), script, &features)?;
        let reason = format!("its footprint has {}", self.list(&features));
        Ok(Some(Objection { cause: Cause::Footprint, reason, features, origins }))
    }

    /// The objection that `claim` is true because of the guards of `steps`.
    fn because_of(&self, steps: &[Transition], cause: Cause, claim: &str) -> Objection {
        let graph = self.basis.explorer.graph();
        let features = self.to_blame(steps.iter().map(|&step| graph.guard(step)));
        let reason = if features.is_empty() {
            claim.to_owned()
        } else {
            format!("{claim}, because of {}", self.list(&features))
        };
        let origins = steps.iter().flat_map(|step| graph.origins(step.id)).collect();
        Objection { cause, reason, features, origins }
    }

    /// The features that `conditions` name: just those in which the products differ, if there are any.
    fn to_blame<'e>(&self, conditions: impl IntoIterator<Item = &'e Expr>) -> Vec<FeatureId> {
        let named = self.basis.named_by(conditions);
        let differing = self.differing(&named);
        if differing.is_empty() { named } else { differing }
    }

    fn differing(&self, features: &[FeatureId]) -> Vec<FeatureId> {
        features.iter().copied().filter(|feature| self.differs.binary_search(feature).is_ok()).collect()
    }

    fn list(&self, features: &[FeatureId]) -> String {
        listed(self.basis.names(features.iter().copied()).iter(), 6)
    }

    fn name(&self, side: usize) -> &str {
        self.sides[side].product().name().unwrap_or(["FROM", "TO"][side])
    }
}
