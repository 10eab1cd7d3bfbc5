//! The verdicts of logs, as values, as JSON and as text.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::recording::Trace;
use super::{Departure, Keep};
use crate::answer::{count_json, joined, limit_json};
use crate::features::{Expr, Readable, Scope, Wording};
use crate::model::{Action, Model};
use crate::text::{counted, cut_short, grouped, listed, part_of, printable};
use crate::{BigUint, Error, Limits, Result, Warning};

const ALLOWED_SHOWN: usize = 20;

/// What a [`Replay`](super::Replay) has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replayed {
    /// The verdict of each log, in order.
    pub logs: Vec<LogVerdict>,
    /// The products in the scope that could have produced all the logs, if that is known.
    pub when: Option<Expr>,
    /// How many products the scope has, unless that is too costly to count.
    pub product_count: Option<BigUint>,
    /// What reading the logs had to say.
    pub warnings: Vec<Warning>,
    pub(super) wording: Wording,
    /// With the actions hidden that are hidden in the logs.
    pub(crate) model: Model,
    pub(crate) scope: Scope,
    pub(crate) keep: Keep,
    pub(crate) limits: Limits,
}

/// Whether one log is a run of the model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LogVerdict {
    /// The log's name.
    pub file: String,
    /// How many of its events the model has followed.
    pub events: usize,
    /// How many hidden ones were passed over on the way.
    pub hidden: usize,
    /// The products in the scope that could have produced it. `None` if there is no verdict.
    pub when: Option<Expr>,
    /// How many those are, unless that is too costly to count.
    pub product_count: Option<BigUint>,
    /// Its first event that no product allows.
    pub departure: Option<Departure>,
    /// Why there is no verdict: a limit was reached, or the log has no event to check.
    pub no_verdict: Option<Error>,
    /// See [`Keep`].
    pub(crate) kept: Result<Trace>,
}

impl Replayed {
    /// Whether each log is a run of some product. `None` if none fails, but one has no verdict or there is none.
    pub fn holds(&self) -> Option<bool> {
        if self.logs.iter().any(|log| log.departure.is_some()) {
            return Some(false);
        }
        (!self.logs.is_empty() && self.no_verdict().is_none()).then_some(true)
    }

    fn no_verdict(&self) -> Option<&Error> {
        self.logs.iter().find_map(|log| log.no_verdict.as_ref())
    }
}

impl LogVerdict {
    pub(super) fn new(file: String) -> Self {
        let (events, hidden, when, product_count, departure, no_verdict) = Default::default();
        Self { file, events, hidden, when, product_count, departure, no_verdict, kept: Ok(Trace::new()) }
    }

    /// Whether some product in the scope could have produced the log. `None` if there is no verdict.
    pub fn holds(&self) -> Option<bool> {
        self.no_verdict.is_none().then_some(self.departure.is_none())
    }

    /// Such as `12 events and 3 hidden`.
    fn length(&self) -> String {
        let events = counted(self.events, "event");
        if self.hidden == 0 { events } else { format!("{events} and {} hidden", grouped(self.hidden)) }
    }
}

impl Serialize for Replayed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut keys = json!({
            "relation": "weak-trace",
            "holds": self.holds(),
            "product_count": count_json(self.product_count.as_ref()),
            "when": self.when,
            "logs": self.logs,
            "complete": self.no_verdict().is_none(),
        });
        if let Some(reason) = self.no_verdict() {
            keys["limit"] = limit_json(reason);
        }
        keys.serialize(serializer)
    }
}

impl Serialize for LogVerdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut keys = json!({
            "file": self.file,
            "holds": self.holds(),
            "when": self.when,
            "product_count": count_json(self.product_count.as_ref()),
            "events": self.events,
            "hidden": self.hidden,
        });
        if let Some(reason) = &self.no_verdict {
            keys["limit"] = limit_json(reason);
        }
        joined(keys, &self.departure).serialize(serializer)
    }
}

impl fmt::Display for Replayed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for log in &self.logs {
            let file = printable(&log.file);
            match (&log.departure, &log.no_verdict) {
                (Some(departure), _) => self.write_departure(f, log, departure)?,
                (None, Some(reason)) => {
                    writeln!(f, "{file}: no verdict: {}", printable(reason.message()))?;
                    reason.help().map_or(Ok(()), |help| writeln!(f, "  help: {help}"))?;
                }
                (None, None) => {
                    writeln!(f, "{file} ({}) is a run of {}", log.length(), self.products_of(log))?
                }
            }
        }
        if self.logs.len() < 2 {
            return Ok(());
        }
        let holding = self.logs.iter().filter(|log| log.holds() == Some(true)).count();
        write!(f, "\nThe model allows {} of {}.", grouped(holding), counted(self.logs.len(), "log"))?;
        if let Some(when) = self.when.as_ref().filter(|_| self.holds() == Some(true) && self.has_choice()) {
            write!(f, " Together they fit {}.", self.wording.of(when).products())?;
        }
        writeln!(f)
    }
}

impl Replayed {
    /// Whether the scope has several products.
    fn has_choice(&self) -> bool {
        self.product_count != Some(1_u8.into())
    }

    /// What to call the only product of the scope.
    fn only_product(&self) -> String {
        match self.scope.products() {
            Some([product]) => format!("the product {}", product.label()),
            _ => "the model".into(),
        }
    }

    fn products_of(&self, log: &LogVerdict) -> String {
        let Some(when) = log.when.as_ref().filter(|_| self.has_choice()) else { return self.only_product() };
        match (self.wording.of(when), log.product_count.as_ref().zip(self.product_count.as_ref())) {
            (Readable::All, Some((_, all))) => format!("all {}", counted(all, "product")),
            (listed @ Readable::Listed(_), Some((own, all))) => {
                format!("{}: {listed}", part_of(own, all, "product"))
            }
            (readable, Some((own, all))) => {
                format!("{}: those with {readable}", part_of(own, all, "product"))
            }
            (readable, None) => readable.products(),
        }
    }

    fn write_departure(&self, f: &mut fmt::Formatter<'_>, log: &LogVerdict, at: &Departure) -> fmt::Result {
        let shown = |label: &str| printable(&cut_short(&Action::new(label).to_string()));
        let subject = if self.has_choice() {
            "no product allows".into()
        } else {
            self.only_product() + " does not allow"
        };
        writeln!(f, "{}:{}: {subject} {} here", printable(&log.file), at.line, shown(&at.observed))?;
        write!(f, "  after    {}", log.length())?;
        if let Some((when, line)) = at.when_before.as_ref().zip(at.narrowed_at) {
            write!(f, ", which since line {line} fit just {}", self.wording.of(when).products())?;
        }
        let allowed = listed(at.allowed.iter().map(|label| shown(label)), ALLOWED_SHOWN);
        writeln!(f, "\n  allowed  {}", if at.allowed.is_empty() { "nothing" } else { &allowed })?;
        for (position, state) in at.states.iter().enumerate() {
            writeln!(
                f,
                "  {:9}{}",
                if position == 0 { "state" } else { "or" },
                printable(&cut_short(state))
            )?;
        }
        if at.state_count > at.states.len() {
            writeln!(f, "  or       {}", counted(at.state_count - at.states.len(), "other state"))?;
        }
        at.obstacles.iter().try_for_each(|obstacle| writeln!(f, "  nearest  {}", printable(obstacle)))
    }
}
