//! The verdicts on properties as text and as JSON.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::{PropertyVerdict, Verification};
use crate::answer::{count_json, limit_json};
use crate::features::{Expr, Product, Readable};
use crate::text::{counted, grouped, listed, part_of};

/// A property as a sentence has it: in backticks if its name is a formula.
pub(super) fn title(name: &str) -> String {
    if name.contains(|c: char| c.is_whitespace() || c == '(') { format!("`{name}`") } else { name.into() }
}

impl PropertyVerdict {
    /// Whether there is just one product to speak of.
    fn is_plain(&self) -> bool {
        self.product_count == Some(1_u8.into())
            && self.failing_products.is_none()
            && self.property.guard == Expr::True
    }

    /// The products that must satisfy it, such as `all 12 products`.
    fn required(&self) -> String {
        let products = match &self.product_count {
            None => "every product".into(),
            Some(count) if *count == 1_u8.into() => "the one product".into(),
            Some(count) => format!("all {}", counted(count, "product")),
        };
        if self.property.guard == Expr::True {
            products
        } else {
            format!("{products} with {}", self.property.guard)
        }
    }

    /// The verdict in one line, such as "fails for 2 of 12 products: those with Tea".
    pub(crate) fn summary(&self) -> String {
        self.verdict(&self.wording.of(&self.failing_when))
    }

    fn verdict(&self, failing: &Readable) -> String {
        let word = if self.holds == Some(true) { "holds" } else { "fails" };
        match (&self.no_verdict, &self.failing_products) {
            (Some(reason), _) if self.cut_short.is_some() => {
                format!("has no verdict, as the search {}", reason.message())
            }
            (Some(reason), _) => format!("has no verdict: {}", reason.message()),
            _ if !self.applies => "is about none of these products".into(),
            _ if self.is_plain() => word.into(),
            _ if self.holds == Some(true) => format!("holds for {}", self.required()),
            (_, Some(products)) => {
                format!("{}: {}", self.extent(), listed(products.iter().map(Product::label), 24))
            }
            _ if *failing == Readable::All
                || self.failing_count.is_some() && self.failing_count == self.product_count =>
            {
                format!("fails for {}", self.required())
            }
            _ => format!("{}: those with {failing}", self.extent()),
        }
    }

    /// For how many products it fails.
    fn extent(&self) -> String {
        let bound = if self.cut_short.is_some() { "at least " } else { "" };
        match (&self.failing_count, &self.product_count) {
            (Some(failing), Some(all)) => format!("fails for {bound}{}", part_of(failing, all, "product")),
            _ => "fails for some products".into(),
        }
    }

    /// What qualifies the verdict, a line for each.
    pub(crate) fn remarks(&self) -> Vec<String> {
        let products = |condition: &Expr| {
            (*condition != Expr::False && !self.is_plain()).then(|| self.wording.of(condition).products())
        };
        let mut remarks = Vec::new();
        if let Some(limit) = self.cut_short.as_ref().filter(|_| self.holds.is_some()) {
            remarks.push(format!("more products may fail, as the search {}", limit.message()));
        }
        if let Some(products) = products(&self.undecided_when) {
            remarks.push(format!("undecided for {products}: from some state, no run is fair"));
        }
        let is_wholly_vacuous = self.holds.is_none() && self.undecided_when == Expr::False;
        if let Some((products, (_, trigger))) =
            products(&self.vacuous_when).zip(self.property.trigger.as_ref())
            && !is_wholly_vacuous
        {
            remarks.push(format!("vacuous for {products}: `{trigger}` never holds there"));
        }
        remarks
    }
}

impl fmt::Display for PropertyVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ids = String::from_iter(self.property.requirements.iter().map(|id| format!(" @{id}")));
        let verdict = match self.failing() {
            Readable::Cases(cases) if self.failing_count != self.product_count => {
                format!("{}\n{cases}", self.extent())
            }
            Readable::Cases(_) => self.summary(),
            failing => self.verdict(&failing),
        };
        write!(f, "{}{ids} {verdict}", title(&self.property.name))?;
        self.remarks().iter().try_for_each(|remark| write!(f, "\n  {remark}"))
    }
}

impl Verification {
    /// How many properties have each verdict, such as `3 properties: 2 hold, 1 fails`.
    pub(crate) fn summary(&self) -> String {
        let verdicts = [
            ((Some(true), true), "holds", "hold"),
            ((Some(false), true), "fails", "fail"),
            ((None, true), "has no verdict", "have no verdict"),
            ((Some(true), false), "is about other products", "are about other products"),
        ];
        let parts = verdicts.into_iter().filter_map(|(kind, one, many)| {
            let count = self
                .properties
                .iter()
                .filter(|it| (it.holds, it.applies || it.holds.is_none()) == kind)
                .count();
            (count > 0).then(|| format!("{} {}", grouped(count), if count == 1 { one } else { many }))
        });
        match (self.properties.len(), Vec::from_iter(parts).join(", ")) {
            (1, verdict) => verdict.replacen('1', "The property", 1),
            (count, verdicts) => format!("{} properties: {verdicts}", grouped(count)),
        }
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.properties.iter().map(ToString::to_string)).join("\n"))?;
        if !self.fairness.is_empty()
            && self.properties.iter().any(|verdict| verdict.property.needs_fair_runs())
        {
            write!(f, "\nAssuming {}", listed(self.fairness.iter().map(|line| format!("`fair {line}`")), 6))?;
        }
        for violation in self.properties.iter().flat_map(|verdict| &verdict.counterexamples) {
            write!(f, "\n\n{violation}")?;
        }
        if self.properties.len() > 1 { write!(f, "\n\n{}", self.summary()) } else { Ok(()) }
    }
}

impl Serialize for PropertyVerdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut keys = json!({
            "name": self.property.name,
            "formula": self.property.text,
            "when": self.property.guard,
            "requirements": self.property.requirements,
            "holds": self.holds,
            "product_count": count_json(self.product_count.as_ref()),
            "failing_count": count_json(self.failing_count.as_ref()),
            "failing_when": self.failing_when,
            "vacuous_when": self.vacuous_when,
            "undecided_when": self.undecided_when,
            "counterexamples": self.counterexamples,
            "complete": self.cut_short.is_none(),
        });
        if let Some(line) = self.property.location.line() {
            (keys["file"], keys["line"]) = (json!(self.property.location.file()), json!(line));
        }
        if let Some(products) = &self.failing_products {
            keys["failing_products"] = products.iter().map(Product::name).collect();
        }
        if let Some(reason) = self.cut_short.as_ref().or(self.no_verdict.as_ref()) {
            keys["limit"] = limit_json(reason);
        }
        keys.serialize(serializer)
    }
}

impl Verification {
    /// What its JSON has for the name of a relation.
    pub const NAME: &str = "properties";
}

impl Serialize for Verification {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let cut_short = self.properties.iter().find_map(|verdict| verdict.cut_short.as_ref());
        let mut keys = json!({
            "relation": Self::NAME,
            "holds": self.holds,
            "product_count": count_json(self.product_count.as_ref()),
            "fair": self.fairness,
            "properties": self.properties,
            "complete": cut_short.is_none(),
        });
        if let Some(reason) = self.no_verdict().or(cut_short) {
            keys["limit"] = limit_json(reason);
        }
        keys.serialize(serializer)
    }
}
