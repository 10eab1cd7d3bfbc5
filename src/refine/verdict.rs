//! The answer of a check.

use std::fmt;

use super::{Counterexample, Relation};
use crate::features::{Expr, Product, Readable, Wording};
use crate::text::{counted, grouped, listed, part_of};
use crate::{BigUint, Error, Warning};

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
    pub(crate) wording: Wording,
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
    pub(crate) wording: Wording,
}

impl FamilyVerdict {
    /// The products of [`FamilyVerdict::failing_when`], as people can read them.
    pub fn failing(&self) -> Readable {
        self.wording.at_length(&self.failing_when, self.failing_count.as_ref())
    }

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

    /// The verdict in one line, such as "fails for 2 of 12 products: those with Tea".
    pub(crate) fn summary(&self) -> String {
        self.on_all_products().unwrap_or_else(|| self.on_some(&self.wording.of(&self.failing_when)))
    }

    /// The verdict, if it need not say which products fail.
    fn on_all_products(&self) -> Option<String> {
        let all = self.product_count.as_ref().map(|count| counted(count, "product"));
        Some(match all {
            _ if self.holds && self.product_count == Some(0_u8.into()) => {
                "has no product to check in this shard".into()
            }
            _ if self.is_plain() => if self.holds { "holds" } else { "fails" }.into(),
            _ if !self.holds && self.failing_when == Expr::False => "fails".into(),
            None if self.holds => "holds for every product".into(),
            Some(_) if self.holds && self.product_count == Some(1_u8.into()) => {
                "holds for the one product".into()
            }
            Some(all) if self.holds => format!("holds for all {all}"),
            Some(all) if self.failing_count == self.product_count && self.failing_products.is_none() => {
                format!("fails for all {all}")
            }
            _ => return None,
        })
    }

    /// The verdict, with the products that are `failing`.
    fn on_some(&self, failing: &Readable) -> String {
        match (&self.failing_products, failing) {
            (Some(products), _) => {
                format!("{}: {}", self.extent(), listed(products.iter().map(Product::label), 24))
            }
            (None, Readable::All) => "fails for every product".into(),
            (None, _) => format!("{}: those with {failing}", self.extent()),
        }
    }

    /// For how many products the check fails.
    fn extent(&self) -> String {
        let bound = if self.cut_short.is_some() { "at least " } else { "" };
        match (&self.failing_count, &self.product_count) {
            (Some(failing), Some(all)) => format!("fails for {bound}{}", part_of(failing, all, "product")),
            _ => "fails for some products".into(),
        }
    }
}

impl fmt::Display for FamilyVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verdict = self.on_all_products().unwrap_or_else(|| match self.failing() {
            Readable::Cases(cases) => format!("{}\n{cases}", self.extent()),
            failing => self.on_some(&failing),
        });
        write!(f, "{} {verdict}", self.question())?;
        if let Some(limit) = &self.cut_short {
            write!(f, "\nMore products may fail, as the search {}", limit.message())?;
        }
        if let Some(MissingProducts { when, product_count, wording, .. }) = &self.unmatched {
            let number =
                product_count.as_ref().map_or("some products".into(), |count| counted(count, "product"));
            write!(f, "\nThe implementation lacks {number} of the specification: ")?;
            match wording.of(when) {
                Readable::All => f.write_str("all of them")?,
                missing => write!(f, "those with {missing}")?,
            }
        }
        self.counterexamples.iter().try_for_each(|counterexample| write!(f, "\n\n{counterexample}"))
    }
}
