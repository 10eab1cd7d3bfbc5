//! A set of products in a form that people can read, and its text.

use std::fmt;

use crate::features::{Expr, Product};
use crate::text::{counted, grouped, listed, part_of, share};
use crate::{BigUint, Setting};

/// A condition is short if it has no more names than this, or no more characters than that.
pub(super) const SHORT_NAMES: usize = 30;
const SHORT_CHARACTERS: usize = 300;

/// How many of the listed products a text names.
const PRODUCTS_NAMED: usize = 12;

/// Cases that share fewer conjuncts than this are each written in full.
const MANY_SHARED_CONJUNCTS: usize = 4;

/// Some of the products in a scope, as a [`Wording`](super::Wording) tells them to people. Its `Display` is one
/// line, and never a part of a formula.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Readable {
    /// All products of the scope.
    All,
    /// Exactly those that satisfy this condition.
    Exact(Expr),
    /// Exactly these of the listed products, which may be none.
    Listed(Vec<Product>),
    /// These cases, and more.
    Cases(Cases),
    /// Not even one case is short enough, or a limit was reached before one was found.
    TooLong {
        /// How many different features the exact condition names.
        features: usize,
    },
}

/// The simplest cases of a long condition. They never are all of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cases {
    /// The shortest first.
    pub cases: Vec<Case>,
    /// How much of the whole they are together, unless that is too costly to count.
    pub share: Option<Share>,
}

/// A prime implicant: within the scope it implies the whole condition, and needs each of its conjuncts for that.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Case {
    /// The conjunction.
    pub when: Expr,
    /// How many products of the scope satisfy it, if that is quick to count.
    pub product_count: Option<BigUint>,
}

/// How much of a condition some cases account for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Share {
    /// How many are in some case.
    pub part: BigUint,
    /// How many satisfy the condition.
    pub whole: BigUint,
    /// Unless this is set, those are products. If products are too costly to count, they are the valid
    /// combinations of the features on which the condition depends, and this is the number of those features.
    pub features: Option<usize>,
}

pub(super) fn is_short(condition: &Expr) -> bool {
    let has_more_names_than = |names| condition.features().nth(names).is_some();
    !has_more_names_than(SHORT_NAMES)
        || !has_more_names_than(SHORT_CHARACTERS) && condition.to_string().chars().count() <= SHORT_CHARACTERS
}

impl Readable {
    /// `condition` if it is short, for those who have no feature model at hand to find its cases.
    pub fn without_cases(condition: &Expr) -> Self {
        match condition {
            Expr::True => Self::All,
            _ if is_short(condition) => Self::Exact(condition.clone()),
            _ => Self::TooLong { features: hashbrown::HashSet::<_>::from_iter(condition.features()).len() },
        }
    }

    /// As a noun: `every product`, `the products with Tea`, or the names of listed products.
    pub fn products(&self) -> String {
        match self {
            Self::All | Self::Exact(Expr::False) | Self::Listed(_) => self.to_string(),
            _ => format!("the products with {self}"),
        }
    }

    /// To end a line with: `  when Tea`, `  in basic, pro`, or nothing for all products.
    pub fn clause(&self) -> String {
        match self {
            Self::All => String::new(),
            Self::Exact(Expr::False) | Self::Listed(_) => format!("  in {self}"),
            Self::TooLong { .. } => format!("  under {self}"),
            _ => format!("  when {self}"),
        }
    }
}

impl fmt::Display for Readable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::All => f.write_str("every product"),
            Self::Exact(Expr::False) => f.write_str("no product"),
            Self::Exact(condition) => condition.fmt(f),
            Self::Listed(products) if products.is_empty() => f.write_str("no listed product"),
            Self::Listed(products) => {
                f.write_str(&listed(products.iter().map(Product::label), PRODUCTS_NAMED))
            }
            Self::Cases(cases) => {
                write!(f, "{}, among other cases", cases.formula())?;
                cases.share.iter().try_for_each(|share| write!(f, " (this accounts for {share})"))
            }
            Self::TooLong { features } => {
                write!(f, "a long condition on {} (see {})", counted(features, "feature"), Setting::Json)
            }
        }
    }
}

impl Cases {
    /// A condition that holds just in these cases.
    pub fn formula(&self) -> Expr {
        let (shared, rests) = self.split();
        shared & Expr::any(rests)
    }

    /// The conjuncts that all cases have, if they are many, and what each case has besides.
    fn split(&self) -> (Expr, Vec<Expr>) {
        let conjuncts = |case: &Case| match &case.when {
            Expr::And(operands) => operands.clone(),
            other => vec![other.clone()],
        };
        let each = Vec::from_iter(self.cases.iter().map(conjuncts));
        let mut shared = each.first().cloned().unwrap_or_default();
        shared.retain(|conjunct| each.iter().all(|own| own.contains(conjunct)));
        if each.len() == 1 || shared.len() < MANY_SHARED_CONJUNCTS {
            shared.clear();
        }
        let rest = |own: Vec<Expr>| Expr::all(own.into_iter().filter(|conjunct| !shared.contains(conjunct)));
        let rests = each.into_iter().map(rest).collect();
        (Expr::all(shared), rests)
    }
}

/// A paragraph with a line for each case, to follow a sentence about the products.
impl fmt::Display for Cases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (these, they_account) = match self.cases.len() {
            1 => ("This is only its simplest case", "It accounts"),
            _ => ("These are only its simplest cases", "Together they account"),
        };
        write!(f, "Their exact condition is too long to read, and {} has it. {these}:", Setting::Json)?;
        let (shared, rests) = self.split();
        let indent = if shared == Expr::True { "  " } else { "    " };
        if shared != Expr::True {
            write!(f, "\n  {shared}\n  and one of")?;
        }
        for (case, rest) in self.cases.iter().zip(rests) {
            write!(f, "\n{indent}{rest}")?;
            case.product_count.iter().try_for_each(|count| write!(f, "  ({})", counted(count, "product")))?;
        }
        match &self.share {
            Some(share) if share.features.is_none() => write!(f, "\n{they_account} for {share}."),
            Some(share) => write!(f, "\nThe products are too many to count. {they_account} for {share}."),
            None => write!(f, "\nThe products are too many to count."),
        }
    }
}

impl fmt::Display for Share {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { part, whole, features } = self;
        match features {
            None => f.write_str(&part_of(part, whole, "product")),
            Some(features) => {
                let (share, features) = (share(part, whole), grouped(features));
                write!(f, "{share} of their combinations of the {features} features that matter")
            }
        }
    }
}
