//! Scores and survivors as answers.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Mutation, Score, Survivor};
use crate::answer::{joined, limit_json, section};
use crate::features::{Expr, Product, Readable};
use crate::model::FaultKind;
use crate::text::{counted, grouped, listed, percent};

impl Score {
    /// The faults that count: all but the equivalent ones.
    pub fn total(&self) -> usize {
        self.killed + self.survived + self.undecided
    }

    /// The share of those that are killed, rounded down.
    pub fn percent(&self) -> usize {
        percent(self.killed, self.total())
    }

    /// Whether at least this many per cent are killed. `None` if no fault counts, or if that depends on undecided ones.
    pub fn reaches(&self, least: usize) -> Option<bool> {
        if self.total() == 0 {
            None
        } else if self.percent() >= least {
            Some(true)
        } else {
            (percent(self.killed + self.undecided, self.total()) < least).then_some(false)
        }
    }

    /// The text for a score beside another answer, which has none if it would have taken too long.
    pub(crate) fn line(score: Option<&Self>) -> String {
        match score {
            None => "Faults: too many to count here; `refam mutate` counts them.\n".into(),
            Some(score) if score.survived > 0 => format!("{score}`refam mutate` shows the survivors.\n"),
            Some(score) => score.to_string(),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (killed, total) = (grouped(self.killed), counted(self.total(), "fault"));
        if self.total() == 0 {
            return writeln!(f, "No test can kill any of the model's {}.", counted(self.equivalent, "fault"));
        }
        write!(f, "Killed: {killed} of {total} ({}%){}", self.percent(), self.extent)?;
        match self.equivalent {
            0 => writeln!(f, "."),
            1 => writeln!(f, "; 1 more is equivalent."),
            more => writeln!(f, "; {} more are equivalent.", grouped(more)),
        }?;
        match &self.limit {
            Some(limit) if self.undecided > 0 => {
                writeln!(
                    f,
                    "Undecided: {}, since refam {}.",
                    counted(self.undecided, "fault"),
                    limit.message()
                )
            }
            Some(limit) if self.survived > 0 => {
                writeln!(f, "The survivors are not listed, since refam {}.", limit.message())
            }
            _ => Ok(()),
        }
    }
}

impl Serialize for Score {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { killed, survived, equivalent, undecided, .. } = self;
        let mut keys =
            json!({"killed": killed, "survived": survived, "equivalent": equivalent, "undecided": undecided});
        keys["score"] = json!(self.percent());
        if let Some(limit) = &self.limit {
            keys["limit"] = limit_json(limit);
        }
        keys.serialize(serializer)
    }
}

impl Serialize for Survivor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { kind, location, count, when, listed, example, test, product } = self;
        let mut keys = json!({
            "kind": kind,
            "file": location.file(),
            "line": location.line(),
            "count": count,
            "when": when,
            "example": example,
            "test": test,
            "product": product,
        });
        if let Some(products) = listed {
            keys["products"] = products.iter().map(Product::label).collect();
        }
        keys.serialize(serializer)
    }
}

impl Serialize for Mutation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        joined(&self.score, json!({"survivors": self.survivors})).serialize(serializer)
    }
}

impl fmt::Display for Mutation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.survivors.iter().map(|survivor| survivor.text(&self.wording.of(&survivor.when)));
        write!(f, "{}{}", self.score, section("Survivors", lines))
    }
}

impl fmt::Display for Survivor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text(&Readable::without_cases(&self.when)))
    }
}

impl Survivor {
    /// Two lines: the faults with their `products`, and the test that would kill one.
    fn text(&self, products: &Readable) -> String {
        let Self { kind, location, count, when, example, test, product, .. } = self;
        let mut text = format!("{location}: {example}");
        if *count > 1 {
            let noun = match kind {
                FaultKind::Missing => "missing transitions",
                FaultKind::Output => "wrong outputs",
                FaultKind::Target => "wrong targets",
                FaultKind::Value => "wrong values",
                FaultKind::Guard => "ignored conditions",
            };
            text += &format!(" (one of {} {noun})", grouped(count));
        }
        match &self.listed {
            Some(products) => text += &format!(", in {}", listed(products.iter().map(Product::label), 6)),
            None if *products == Readable::All => {}
            None => text += &format!(", in products with {products}"),
        }
        if self.listed.is_none() && *when == Expr::True && product.features().next().is_none() {
            format!("{text}\n    a test that kills it: {test:.24}")
        } else {
            format!("{text}\n    a test that kills it in {}: {test:.24}", product.label())
        }
    }
}
