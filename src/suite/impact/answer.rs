//! The impact of a change as JSON and as text.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Affected, Impact, TestImpact};
use crate::answer::{count_json, section};
use crate::features::{Expr, Product, Readable, Wording};
use crate::suite::Suite;
use crate::text::{counted, grouped, listed};

/// The text is worked out only if it is printed, since long conditions take time to word.
struct Text<'a> {
    impact: &'a Impact,
    suite: &'a Suite,
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.impact.text(self.suite))
    }
}

impl Impact {
    /// The answer for people, with the steps of the tests of `suite`, which it is about.
    pub fn display<'a>(&'a self, suite: &'a Suite) -> impl fmt::Display + 'a {
        Text { impact: self, suite }
    }

    fn text(&self, suite: &Suite) -> String {
        let count = self.product_count.as_ref().map(|count| format!(" ({} now)", grouped(count)));
        let mut text = format!("Products{}:\n", count.unwrap_or_default());
        for (word, affected) in self.groups() {
            let bound = if word == "changed" && !self.is_changed_exact { "at most " } else { "" };
            let wording = if word == "removed" { &self.old_wording } else { &self.wording };
            text += &format!("  {word}: {bound}{}\n", products(affected, wording));
        }
        let is_affected = |it: &&TestImpact| [&it.obsolete, &it.new, &it.rerun] != [&Expr::False; 3];
        let affected = self.tests.iter().filter(is_affected).count();
        text += &format!(
            "\nThe change affects {} of {}.\n",
            grouped(affected),
            counted(self.tests.len(), "test")
        );
        text += &self.tests_where(suite, "Obsolete", |it| &it.obsolete);
        text += &self.tests_where(suite, "New", |it| &it.new);
        text += &self.tests_where(suite, "To rerun", |it| &it.rerun);
        text + "\nAll else is unaffected, as far as the model can tell. A new build may still need testing.\n"
    }

    fn groups(&self) -> [(&'static str, &Affected); 3] {
        [("changed", &self.changed), ("added", &self.added), ("removed", &self.removed)]
    }

    /// A section with the tests whose `condition` holds for some product.
    fn tests_where(&self, suite: &Suite, heading: &str, condition: fn(&TestImpact) -> &Expr) -> String {
        let tests = suite.tests().iter().zip(self.tests.iter().map(condition));
        let tests = Vec::from_iter(tests.filter(|(_, when)| **when != Expr::False));
        let lines = tests.into_iter().map(|(test, when)| match self.wording.of(when) {
            Readable::All => format!("{}  everywhere", test.outline()),
            products => test.outline() + &products.clause(),
        });
        section(heading, lines)
    }
}

fn products(affected: &Affected, wording: &Wording) -> String {
    let number = affected.count.as_ref().map_or("some".into(), grouped);
    match (&affected.listed, &affected.when) {
        (_, Expr::False) => "none".into(),
        (Some(products), _) => listed(products.iter().map(Product::label), 24),
        (None, when) => match wording.of(when) {
            Readable::All => "all".into(),
            some => format!("{number}, those with {some}"),
        },
    }
}

impl Serialize for Impact {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut keys = json!({"product_count": count_json(self.product_count.as_ref())});
        for (word, affected) in self.groups() {
            keys[format!("{word}_when")] = json!(affected.when);
            keys[format!("{word}_count")] = count_json(affected.count.as_ref());
            if let Some(products) = &affected.listed {
                keys[format!("{word}_products")] = products.iter().map(Product::name).collect();
            }
        }
        if !self.is_changed_exact {
            keys["changed_is_upper_bound"] = json!(true);
        }
        keys["tests"] = json!(self.tests);
        keys.serialize(serializer)
    }
}
