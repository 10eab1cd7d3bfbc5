//! Which products a question is about.

use super::{Expr, FeatureModel, Product, Sat};
use crate::{Limits, Result};

/// The products that a question is about: all valid ones, unless narrowed.
///
/// ```
/// use refam::features::Scope;
///
/// let free = Scope::all().when("Free".parse()?);
/// assert_eq!(free.condition().to_string(), "Free");
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scope {
    when: Expr,
    products: Option<Vec<Product>>,
    /// The condition in the user's own words, which may be far shorter.
    written: Option<String>,
}

impl Default for Scope {
    fn default() -> Self {
        Self::all()
    }
}

impl Scope {
    /// Every valid product.
    pub fn all() -> Self {
        Self { when: Expr::True, products: None, written: None }
    }

    /// Just these products. Each counts once for each time that it is listed.
    pub fn listed(products: impl IntoIterator<Item = Product>) -> Self {
        Self { products: Some(products.into_iter().collect()), ..Self::all() }
    }

    /// Only those of the products that satisfy `condition`.
    #[must_use]
    pub fn when(mut self, condition: Expr) -> Self {
        if let Some(products) = &mut self.products {
            products.retain(|product| product.satisfies(&condition));
        }
        self.when = self.when & condition;
        self.written_as(None)
    }

    pub(crate) fn written_as(self, written: Option<String>) -> Self {
        Self { written, ..self }
    }

    /// The words ` where ...` that end a sentence about these products, if there is a condition.
    pub(super) fn where_clause(&self) -> String {
        match &self.written {
            Some(text) => format!(" where {text}"),
            None if self.when == Expr::True => String::new(),
            None => format!(" where {}", self.when),
        }
    }

    /// The conjunction of the conditions given to [`Scope::when`].
    pub fn condition(&self) -> &Expr {
        &self.when
    }

    /// The listed products that satisfy the condition, if there is a list.
    pub fn products(&self) -> Option<&[Product]> {
        self.products.as_deref()
    }

    /// The whole scope as one condition.
    pub(crate) fn as_condition(&self) -> Expr {
        let listed = self.products().map(|products| Expr::any(products.iter().map(Product::condition)));
        listed.unwrap_or_else(|| self.when.clone())
    }

    /// A scope of `other` that holds every counterpart of these products of `own`, and perhaps more.
    pub(crate) fn counterparts(
        &self,
        own: &FeatureModel,
        other: &FeatureModel,
        limits: &Limits,
    ) -> Result<Self> {
        if own.same_as(other) {
            return Ok(self.clone());
        }
        let (condition, mut sat) = (weakened(&self.as_condition(), other), Sat::new(other, limits));
        let literal = sat.literal(&condition);
        Ok(if sat.solve(&[literal])? { Self::all().when(condition) } else { Self::all() })
    }
}

/// A consequence of `condition` that names only features of `model`.
fn weakened(condition: &Expr, model: &FeatureModel) -> Expr {
    match condition {
        Expr::And(operands) => Expr::all(operands.iter().map(|operand| weakened(operand, model))),
        Expr::Or(operands) => Expr::any(operands.iter().map(|operand| weakened(operand, model))),
        _ if condition.features().all(|name| model.id(name).is_some()) => condition.clone(),
        _ => Expr::True,
    }
}
