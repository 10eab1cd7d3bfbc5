//! Checking recorded runs against a model.
//!
//! A log holds for a product if its events are a trace of that product's model, in which `tau` steps may
//! come anywhere. One pass decides that for all products. No event is kept, and of the model only a cache
//! of bounded size.

mod answer;
mod departure;
mod follower;
mod log;
mod pass;
mod recording;
mod vocabulary;

pub use answer::{LogVerdict, Replayed};
pub use departure::Departure;
pub use log::Log;
pub(crate) use log::{Events, Stop};
pub use recording::Keep;

use hashbrown::HashMap;

use crate::features::{Expr, Scope, Set, Space};
use crate::model::Model;
use crate::{BigUint, Error, Inconclusive, Limits, Result};
use follower::Follower;
use pass::{Outcome, Pass};
use recording::Recording;
use vocabulary::Vocabulary;

/// Asks whether recorded runs are runs of a model, and of which products.
///
/// ```
/// use refam::verify::{Log, Replay};
///
/// let model = refam::formats::Reader::new().model("models/vending.fam")?;
/// let monday = Log::of_events("monday", ["start", "heartbeat", "tea", "steep", "take"]);
/// let tuesday = Log::of_events("tuesday", ["start", "cancel"]);
/// let replayed = Replay::new(&model).hide(["heartbeat"]).run([monday, tuesday])?;
/// assert_eq!(replayed.logs[0].when, Some("Tea & Free".parse()?));
/// assert_eq!(replayed.logs[1].departure.as_ref().map(|departure| departure.line), Some(2));
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Replay {
    /// With nothing hidden yet, since a log may have the hidden actions.
    model: Model,
    hidden: Vec<String>,
    only: Vec<String>,
    scope: Scope,
    keep: Keep,
    limits: Limits,
}

impl Replay {
    /// For all valid products of `model`.
    pub fn new(model: &Model) -> Self {
        let (hidden, only, scope, keep, limits) = Default::default();
        Self { model: model.clone(), hidden, only, scope, keep, limits }
    }

    /// The model that was given.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Passes over these events, and lets the model take such steps unseen. Names are as in [`Model::hide`].
    /// Each must occur in the model or in a log.
    pub fn hide(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.hidden.extend(names.into_iter().map(Into::into));
        self
    }

    /// Does the same for all events but these, and quiescence.
    pub fn only(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.only.extend(names.into_iter().map(Into::into));
        self
    }

    /// Asks about just these products.
    pub fn scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// Keeps the events that [`Replayed::coverage`] or [`Replayed::add_tests`] needs.
    pub fn keep(self, keep: Keep) -> Self {
        Self { keep, ..self }
    }

    /// Works within these limits.
    pub fn limits(self, limits: &Limits) -> Self {
        Self { limits: limits.clone(), ..self }
    }

    /// Follows each log from the model's initial state, up to its first event that no product allows.
    ///
    /// # Errors
    /// If a log cannot be read, or has an event that the model does not know; or if a hidden name means
    /// nothing. A limit that is reached within a log only costs that log its verdict.
    pub fn run<'a>(&self, logs: impl IntoIterator<Item = Log<'a>>) -> Result<Replayed> {
        let _phase = self.limits.phase("replaying");
        let (mut vocabulary, model) = Vocabulary::new(&self.model, &self.hidden, &self.only);
        let mut follower = Follower::new(&model, &self.scope, &self.limits)?;
        let (mut verdicts, mut warnings, mut summaries) = (Vec::new(), Vec::new(), Summaries::default());
        let (mut common, mut kept) = (follower.space.scope(), 0);
        for log in logs {
            let recording = Recording::new(self.keep, kept);
            let (mut verdict, outcome) =
                Pass::run(log, &mut follower, &mut vocabulary, recording, &mut warnings)?;
            let space = &mut follower.space;
            let noted = match outcome {
                Outcome::Fits(products) => self.require_whole_model().and_then(|()| {
                    common = space.and(common, products)?;
                    let (when, count) = summaries.of(space, products)?;
                    (verdict.when, verdict.product_count) = (Some(when), count);
                    Ok(())
                }),
                Outcome::Departs(departure) => {
                    (verdict.when, verdict.product_count) = (Some(Expr::False), Some(BigUint::ZERO));
                    (verdict.departure, common) = (Some(*departure), Set::FALSE);
                    Ok(())
                }
                Outcome::Open(reason) => Err(reason),
            };
            verdict.no_verdict = noted.err();
            kept += verdict.kept.as_ref().map_or(0, Vec::len);
            verdicts.push(verdict);
        }
        if verdicts.iter().all(|verdict| verdict.no_verdict.is_none() || verdict.events == 0) {
            vocabulary.require_hidden_names()?;
        }
        let space = &mut follower.space;
        let is_known = common == Set::FALSE || verdicts.iter().all(|verdict| verdict.no_verdict.is_none());
        Ok(Replayed {
            when: summaries.of(space, common).ok().filter(|_| is_known).map(|(when, _)| when),
            product_count: space.count(space.scope()).unwrap_or(None),
            logs: verdicts,
            warnings,
            wording: model.wording(&self.scope, &self.limits),
            model: model.clone(),
            scope: self.scope.clone(),
            keep: self.keep,
            limits: self.limits.clone(),
        })
    }

    /// Fails with no verdict if the model lacks part of what its file means.
    fn require_whole_model(&self) -> Result<()> {
        let mut warnings = self.model.warnings().iter();
        let Some((warning, way_out)) = warnings.find_map(|it| Some((it, it.way_to_verdict()?))) else {
            return Ok(());
        };
        let message = format!("the model allows the log, but {warning}");
        Err(Error::inconclusive(Inconclusive::PartialModel, message).with_help(way_out))
    }
}

/// The condition and the count of each set, since many logs fit the same products.
#[derive(Default)]
struct Summaries(HashMap<Set, (Expr, Option<BigUint>)>);

impl Summaries {
    fn of(&mut self, space: &mut Space, products: Set) -> Result<(Expr, Option<BigUint>)> {
        if !self.0.contains_key(&products) {
            let summary = (space.short_condition(products)?, space.count(products).unwrap_or(None));
            self.0.insert(products, summary);
        }
        Ok(self.0[&products].clone())
    }
}
