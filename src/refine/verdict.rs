//! The answer of a check.

use std::fmt;

use super::{Counterexample, Relation};
use crate::features::{Expr, Product};
use crate::text::{counted, grouped, listed};
use crate::{BigUint, Error, Setting, Warning};

/// Which products of a family conform. Its `Display` says so to people.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FamilyVerdict {
    /// The relation that was checked.
    pub relation: Relation,
    /// If it was checked only up to a suite, how many tests that has. The relation then played no part.
    pub up_to: Option<usize>,
    /// Whether it was checked in both directions.
    pub equivalence: bool,
    /// Whether it holds for every product.
    pub holds: bool,
    /// How many products were checked, unless that is too costly to count.
    pub product_count: Option<BigUint>,
    /// How many of them satisfy [`FamilyVerdict::failing_when`], unless that is too costly to count.
    pub failing_count: Option<BigUint>,
    /// Exactly the products that fail, or some of them if the search was [cut short](FamilyVerdict::cut_short).
    pub failing_when: Expr,
    /// What ended the search after it had found a failure: a limit, or [`super::Check::first`]. More products may then fail.
    pub cut_short: Option<Error>,
    /// Those that fail, if the products were listed.
    pub failing_products: Option<Vec<Product>>,
    /// Why some of them fail.
    pub counterexamples: Vec<Counterexample>,
    /// Products of the specification that the implementation lacks. They fail only an equivalence.
    pub unmatched: Option<MissingProducts>,
    /// What the user should know about the question.
    pub warnings: Vec<Warning>,
}

/// The products of one feature model that have no counterpart in another.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MissingProducts {
    /// Exactly those products.
    pub when: Expr,
    /// How many they are, unless that is too costly to count.
    pub product_count: Option<BigUint>,
    /// One of them.
    pub product: Product,
}

impl FamilyVerdict {
    /// Whether there is just one product to speak of.
    fn is_plain(&self) -> bool {
        self.product_count == Some(1_u8.into()) && self.failing_products.is_none()
    }

    /// What was asked, such as "failures refinement".
    pub(crate) fn question(&self) -> String {
        match self.relation {
            _ if self.up_to.is_some() => {
                let tests = counted(self.up_to.unwrap_or_default(), "test");
                format!("{} up to {tests}", if self.equivalence { "equivalence" } else { "refinement" })
            }
            relation if relation.is_symmetric() || (relation.sees_quiescence() && !self.equivalence) => {
                relation.to_string()
            }
            relation if self.equivalence => format!("{relation} equivalence"),
            relation => format!("{relation} refinement"),
        }
    }

    /// The number of `failing` products, as far as it is known.
    pub(crate) fn how_many(&self, failing: &BigUint) -> String {
        format!("{}{}", if self.cut_short.is_some() { "at least " } else { "" }, grouped(failing))
    }

    /// The verdict in a few words, such as "fails for 2 of 12 products: those with Tea".
    pub(crate) fn summary(&self) -> String {
        let all = self.product_count.as_ref().map(|count| counted(count, "product"));
        let which = match &self.failing_products {
            Some(products) => {
                listed(products.iter().map(|p| p.name().map_or_else(|| p.to_string(), String::from)), 24)
            }
            None => format!("those with {}", abridged(&self.failing_when)),
        };
        match (all, &self.failing_count) {
            _ if self.holds && self.product_count == Some(0_u8.into()) => {
                "has no product to check in this shard".into()
            }
            _ if self.is_plain() => if self.holds { "holds" } else { "fails" }.into(),
            _ if !self.holds && self.failing_when == Expr::False => "fails".into(),
            (None, _) if self.holds => "holds for every product".into(),
            (Some(_), _) if self.holds && self.product_count == Some(1_u8.into()) => {
                "holds for the one product".into()
            }
            (Some(all), _) if self.holds => format!("holds for all {all}"),
            (Some(all), _) if self.failing_count == self.product_count && self.failing_products.is_none() => {
                format!("fails for all {all}")
            }
            (Some(all), Some(failing)) => format!("fails for {} of {all}: {which}", self.how_many(failing)),
            _ if self.failing_when == Expr::True => "fails for every product".into(),
            _ => format!("fails for some products: {which}"),
        }
    }
}

/// A condition, cut short where nobody would read on.
pub(crate) fn abridged(condition: &Expr) -> String {
    const SHOWN: usize = 600;
    let mut text = condition.to_string();
    if let Some((cut, _)) = text.char_indices().nth(SHOWN) {
        text.replace_range(cut.., &format!(" ... ({} has all)", Setting::Json));
    }
    text
}

impl fmt::Display for FamilyVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.question(), self.summary())?;
        if let Some(limit) = &self.cut_short {
            write!(f, "\nMore products may fail, as the search {}", limit.message())?;
        }
        if let Some(MissingProducts { when, product_count, .. }) = &self.unmatched {
            let number =
                product_count.as_ref().map_or("some products".into(), |count| counted(count, "product"));
            write!(
                f,
                "\nThe implementation lacks {number} of the specification: those with {}",
                abridged(when)
            )?;
        }
        self.counterexamples.iter().try_for_each(|counterexample| write!(f, "\n\n{counterexample}"))
    }
}
