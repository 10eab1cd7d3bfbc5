//! The verdicts of checks and comparisons as JSON, and orders as JSON and as text.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{Class, Comparison, FamilyVerdict, Hierarchy, Ordering, Relation};
use crate::Error;
use crate::answer::{count_json, limit_json};
use crate::features::{Product, Readable};
use crate::text::{counted, grouped, listed};

impl Relation {
    /// What stands for the name of the relation if all of the hierarchy is checked.
    pub const NAME_OF_ALL: &str = "all";
    /// What stands for it if only the tests of a suite are observed.
    pub const NAME_OF_SUITE: &str = "suite";
}

fn relation_name(relation: Relation, up_to: Option<usize>) -> &'static str {
    if up_to.is_some() { Relation::NAME_OF_SUITE } else { relation.name() }
}

/// Says whether all failures were found, and if not, which limit was in the way.
fn add_completeness(keys: &mut Value, cut_short: Option<&Error>) {
    keys["complete"] = json!(cut_short.is_none());
    if let Some(limit) = cut_short {
        keys["limit"] = limit_json(limit);
    }
}

impl Serialize for FamilyVerdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut keys = json!({
            "relation": relation_name(self.relation, self.up_to),
            "equivalence": self.equivalence,
            "holds": self.holds,
            "product_count": count_json(self.product_count.as_ref()),
            "failing_count": count_json(self.failing_count.as_ref()),
            "failing_when": self.failing_when,
            "counterexamples": self.counterexamples,
        });
        add_completeness(&mut keys, self.cut_short.as_ref());
        if let Some(products) = &self.failing_products {
            keys["failing_products"] = products.iter().map(Product::name).collect();
        }
        if let Some(missing) = &self.unmatched {
            let count = count_json(missing.product_count.as_ref());
            keys["unmatched"] =
                json!({"when": missing.when, "product_count": count, "product": missing.product});
        }
        keys.serialize(serializer)
    }
}

impl Comparison {
    /// Gives the products of the counterexamples the names that they have in `list`.
    pub fn name_products(&mut self, list: &[Product]) {
        for found in &mut self.counterexamples {
            for product in found.product.iter_mut().chain(&mut found.counterpart) {
                if let Some(named) = list.iter().find(|listed| *listed == product) {
                    *product = named.clone();
                }
            }
        }
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keys = json!({
            "relation": relation_name(self.relation, self.up_to),
            "semantics": self.semantics,
            "holds": self.holds,
            "counterexamples": self.counterexamples,
        });
        keys.serialize(serializer)
    }
}

impl<V> Hierarchy<V> {
    /// Whether every relation holds.
    pub fn holds(&self) -> bool {
        self.weakest_failing.is_empty()
    }
}

/// The keys of the strongest relation's verdict, and under `relations` those of each.
impl<V: Serialize> Serialize for Hierarchy<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let each = Vec::from_iter(self.verdicts.iter().map(|verdict| json!(verdict)));
        let mut keys = each.last().cloned().unwrap_or_default();
        keys["relation"] = json!(Relation::NAME_OF_ALL);
        keys["holds"] = json!(self.holds());
        keys["counterexamples"] =
            each.iter().filter_map(|keys| keys["counterexamples"].as_array()).flatten().cloned().collect();
        keys["strongest"] = json!(self.strongest);
        keys["weakest_failing"] = json!(self.weakest_failing);
        keys["relations"] = each.into();
        add_completeness(&mut keys, self.cut_short.as_ref());
        keys.serialize(serializer)
    }
}

impl Ordering {
    /// The members of `class` in words: its configurations, the names of its products, or their condition.
    pub fn members(&self, class: &Class) -> String {
        match &class.products {
            _ if !class.configurations.is_empty() => self.configurations_of(class).join("; "),
            Some(products) => listed(products.iter().map(Product::label), 12),
            None => self.wording.of(&class.when).to_string(),
        }
    }

    /// The members of `class`, and how many products they are.
    pub(crate) fn label(&self, class: &Class) -> String {
        // Cases say themselves how many of the products they are.
        let has_cases =
            class.configurations.is_empty() && matches!(self.wording.of(&class.when), Readable::Cases(_));
        match &class.product_count {
            Some(count) if !has_cases => format!("{}  ({})", self.members(class), counted(count, "product")),
            _ => self.members(class),
        }
    }

    fn configurations_of(&self, class: &Class) -> Vec<&str> {
        class.configurations.iter().map(|&at| self.configurations[at].as_str()).collect()
    }
}

impl fmt::Display for Ordering {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.classes.len();
        writeln!(
            f,
            "{} {} under {}:",
            grouped(count),
            if count == 1 { "class" } else { "classes" },
            self.relation
        )?;
        let width = count.to_string().len();
        for (at, class) in self.classes.iter().enumerate() {
            writeln!(f, "  {:>width$}  {}", at + 1, self.label(class))?;
        }
        if count == 1 {
            return Ok(());
        }
        f.write_str(if self.edges.is_empty() { "\nNo class refines another.\n" } else { "\n" })?;
        for edges in self.edges.chunk_by(|a, b| a.0 == b.0) {
            let refined = listed(edges.iter().map(|&(_, refined)| refined + 1), usize::MAX);
            writeln!(f, "{} refines {refined}", edges[0].0 + 1)?;
        }
        Ok(())
    }
}

impl Serialize for Ordering {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let class = |class: &Class| {
            let mut keys =
                json!({"when": class.when, "product_count": count_json(class.product_count.as_ref())});
            if let Some(products) = &class.products {
                keys["products"] = products.iter().map(Product::name).collect();
            }
            if !class.configurations.is_empty() {
                keys["configurations"] = json!(self.configurations_of(class));
            }
            keys
        };
        let classes = Value::from_iter(self.classes.iter().map(class));
        json!({"relation": self.relation, "semantics": self.semantics, "classes": classes, "edges": self.edges})
            .serialize(serializer)
    }
}
