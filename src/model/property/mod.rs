//! Properties as a model carries them: formulas whose names have been resolved against that model.
//!
//! They are no part of its behaviour, so no digest has them: adding one makes no plan or result stale.

mod formula;
mod names;
mod pattern;

pub(crate) use formula::{Formula, StepTest};
pub(crate) use pattern::{Pattern, arguments_of};

use super::Model;
use crate::features::Expr;
use crate::{Location, Result};

/// A requirement on the runs of a model, from an `invariant` or a `property` line.
///
/// ```
/// let text = "initial off \n off -> on : press \n property Lit @R1 : eventually on";
/// let lamp = refam::formats::Reader::new().parse("lamp.fam", text)?;
/// assert_eq!((&*lamp.properties()[0].name, &*lamp.properties()[0].text), ("Lit", "eventually on"));
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Property {
    /// The name that it was given, or else its text.
    pub name: String,
    /// Its formula as it is written. That of an invariant starts with `always`.
    pub text: String,
    /// The products that must satisfy it.
    pub guard: Expr,
    /// The ids of the requirements that it states.
    pub requirements: Vec<String>,
    /// Where it is written.
    pub location: Location,
    pub(crate) formula: Formula,
    /// If it is `always (f => g)`: `f`, and the text of that.
    pub(crate) trigger: Option<(Formula, String)>,
    /// Its line, if the names in that mean the same in the model's flat form.
    pub(crate) flat_line: Option<String>,
}

impl Property {
    /// If it is `always f` or `never f`, and `f` is not temporal: what must hold at each position.
    pub(crate) fn invariant(&self) -> Option<&Formula> {
        match &self.formula {
            Formula::Always(condition) if !condition.is_temporal() => Some(condition),
            _ => None,
        }
    }

    /// Whether fairness bears on it. It does not on an invariant, nor on what is `possibly` so at the start.
    pub(crate) fn needs_fair_runs(&self) -> bool {
        self.invariant().is_none() && (self.formula.is_temporal() || !self.formula.has_possibly())
    }
}

/// A `fair` line.
#[derive(Clone, Debug)]
pub(crate) struct Fairness {
    /// The products that it binds.
    pub guard: Expr,
    /// Each holds again and again in a fair run. `fair components` has one for each component.
    pub conditions: Vec<Formula>,
    pub is_of_components: bool,
    pub location: Location,
    /// What follows `fair`.
    pub text: String,
    /// As in a [`Property`].
    pub flat_line: Option<String>,
}

impl Fairness {
    /// The conditions of weak fairness for this many components: each moves, or cannot move.
    pub fn of_components(count: usize) -> Vec<Formula> {
        let moves_or_cannot = |component| {
            let takes_part = StepTest::Component(component);
            Formula::On(takes_part.clone()).or(Formula::Enabled(takes_part).negated())
        };
        // A run cannot pass over the only component.
        (0..count).filter(|_| count > 1).map(moves_or_cannot).collect()
    }

    /// The formula that the fair runs satisfy.
    pub fn formula(&self) -> Formula {
        let is_excused = Formula::Ended.or(Formula::of_products(&self.guard).negated());
        let recurs = |condition: &Formula| is_excused.clone().or(condition.clone()).eventually().always();
        Formula::all(self.conditions.iter().map(recurs).collect())
    }
}

/// The properties of a model, and its assumptions of fairness.
#[derive(Clone, Debug, Default)]
pub(crate) struct Specification {
    pub properties: Vec<Property>,
    pub fairness: Vec<Fairness>,
    /// The names of the properties that the model had before it was projected onto one product.
    pub lost: Vec<String>,
}

impl Specification {
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        let conditions = self.fairness.iter().flat_map(|fairness| &fairness.conditions);
        self.properties.iter().map(|property| &property.formula).chain(conditions)
    }
}

/// The text of a formula. The reader of `.fam` implements this for strings.
pub trait FormulaText: AsRef<str> {
    /// `model` with this as one more property.
    ///
    /// # Errors
    /// If the formula is malformed, or names something that the model lacks.
    fn added_to(&self, model: Model) -> Result<Model>;
}

impl Model {
    /// Its properties, in the order in which they were written or added.
    pub fn properties(&self) -> &[Property] {
        &self.specification.properties
    }

    /// The model without its properties. Its `fair` lines stay.
    #[must_use]
    pub fn without_properties(mut self) -> Self {
        self.specification.properties.clear();
        self
    }
}
