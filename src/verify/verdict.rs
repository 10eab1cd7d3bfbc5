//! The verdicts on properties, and when there is none.

use super::Violation;
use super::inquiry::Inquiry;
use crate::features::{Expr, Product, Readable, Set, Space, Wording};
use crate::model::{Model, Property};
use crate::{BigUint, Error, Inconclusive, Result};

/// The verdicts on the properties of a model. Its `Display` gives them to people, with the counterexamples.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// False if some property fails, else `None` if some has no verdict, else true.
    pub holds: Option<bool>,
    /// How many products are in the scope, unless that is too costly to count.
    pub product_count: Option<BigUint>,
    /// In the order of the model's properties.
    pub properties: Vec<PropertyVerdict>,
    /// The model's `fair` lines, without that word.
    pub fairness: Vec<String>,
}

/// Which products break one property. Its `Display` says so in a few lines.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PropertyVerdict {
    /// What was verified.
    pub property: Property,
    /// Whether it holds for every product that must satisfy it. If that is `None`, see [`Self::no_verdict`].
    pub holds: Option<bool>,
    /// How many products of the scope must satisfy it, unless that is too costly to count.
    pub product_count: Option<BigUint>,
    /// Exactly the products that break it, or some of them if the work was [cut short](Self::cut_short).
    pub failing_when: Expr,
    /// How many they are, unless that is too costly to count.
    pub failing_count: Option<BigUint>,
    /// Those that fail, if the products were listed.
    pub failing_products: Option<Vec<Product>>,
    /// If it is `always (f => g)`: the products in which `f` never holds.
    pub vacuous_when: Expr,
    /// The products that do not fail, but can reach a state from which no run is fair.
    pub undecided_when: Expr,
    /// Runs that break it, each of another product.
    pub counterexamples: Vec<Violation>,
    /// The limit that ended the work on it before those three sets were exact.
    pub cut_short: Option<Error>,
    /// Why it neither holds nor fails.
    pub no_verdict: Option<Error>,
    /// False if its guard leaves no product of the scope.
    pub(super) applies: bool,
    pub(crate) wording: Wording,
}

impl PropertyVerdict {
    /// The verdict without its counts.
    pub(super) fn new(inquiry: Inquiry, model: &Model, space: &mut Space, wording: &Wording) -> Result<Self> {
        let Inquiry {
            property, required, failing, vacuous, undecided, is_complete, violations, limit, ..
        } = inquiry;
        let (fails, applies) = (!space.is_empty(failing)?, !space.is_empty(required)?);
        let cut_short =
            (!is_complete).then(|| limit.unwrap_or_else(|| Error::internal("a property was left open")));
        let is_for_no_product = space.of(&property.guard).and_then(|products| space.is_empty(products))?;
        let reason = |reason, message: String, help: &str| {
            Some(Error::inconclusive(reason, message).with_help(help).at(property.location.clone()))
        };
        let no_verdict = match &property.trigger {
            _ if fails => None,
            _ if cut_short.is_some() => cut_short.clone(),
            _ if is_for_no_product => reason(
                Inconclusive::Vacuous,
                "no valid product satisfies its guard".into(),
                "correct the guard",
            ),
            _ if !space.is_empty(undecided)? => reason(
                Inconclusive::Fairness,
                "some products can reach a state from which no run is fair, which may hide a violation"
                    .into(),
                "give the `fair` line a guard, or weaken it as in `fair on(a) | !enabled(a)`; `inspect` finds deadlocks",
            ),
            Some((_, trigger)) if applies && space.is_subset(required, vacuous)? => reason(
                Inconclusive::Vacuous,
                format!("it is vacuous, as `{trigger}` never holds"),
                "correct the condition or the model; if it is meant never to hold, say so with `never`",
            ),
            _ => model.warnings().iter().find_map(|warning| {
                reason(
                    Inconclusive::PartialModel,
                    format!("no failure was found, but {warning}"),
                    warning.way_to_verdict()?,
                )
            }),
        };
        Ok(Self {
            property: property.clone(),
            holds: no_verdict.is_none().then_some(!fails),
            product_count: None,
            failing_when: condition(failing, space)?,
            failing_count: None,
            failing_products: space.listed(failing)?,
            vacuous_when: condition(vacuous, space)?,
            undecided_when: condition(undecided, space)?,
            counterexamples: violations,
            cut_short,
            no_verdict,
            applies,
            wording: wording.clone(),
        })
    }

    /// The products of [`Self::failing_when`], as people can read them.
    pub fn failing(&self) -> Readable {
        self.wording.at_length(&self.failing_when, self.failing_count.as_ref())
    }
}

fn condition(products: Set, space: &mut Space) -> Result<Expr> {
    if products == Set::FALSE { Ok(Expr::False) } else { space.short_condition(products) }
}

impl Verification {
    pub(super) fn new(
        model: &Model,
        mut properties: Vec<PropertyVerdict>,
        product_count: Option<BigUint>,
    ) -> Self {
        if !properties.iter().any(|verdict| verdict.applies) {
            for verdict in properties.iter_mut().filter(|verdict| verdict.no_verdict.is_none()) {
                let error =
                    Error::inconclusive(Inconclusive::NoProperties, "it is about none of these products");
                verdict.no_verdict =
                    Some(error.with_help("ask about other products").at(verdict.property.location.clone()));
                verdict.holds = None;
            }
        }
        let fails = properties.iter().any(|verdict| verdict.holds == Some(false));
        let holds = (fails || properties.iter().all(|verdict| verdict.holds.is_some())).then_some(!fails);
        let lines = model.specification.fairness.iter().map(|fairness| match &fairness.guard {
            Expr::True => fairness.text.clone(),
            guard => format!("[{guard}] {}", fairness.text),
        });
        Self { holds, product_count, properties, fairness: lines.collect() }
    }

    /// If there is no verdict on all properties together: the reason for the first that has none.
    pub fn no_verdict(&self) -> Option<&Error> {
        self.properties
            .iter()
            .find_map(|verdict| verdict.no_verdict.as_ref())
            .filter(|_| self.holds.is_none())
    }
}
