//! From a configuration to the one product that it stands for.

use hashbrown::HashSet;

use super::cnf::Lit;
use super::sat::{conflict, constraint_lines};
use super::{Expr, FeatureId, FeatureModel, Product, Sat};
use crate::text::listed;
use crate::{Error, Limits, Result};

impl FeatureModel {
    /// The product that has the `selected` features, what they force, and no others.
    ///
    /// ```
    /// use refam::{Limits, features::FeatureModel};
    ///
    /// let car = FeatureModel::new(["Radio", "Nav", "Roof"], ["Nav => Radio".parse()?])?;
    /// assert_eq!(car.only(["Nav"], &Limits::default())?.to_string(), "{Radio, Nav}");
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a name is unknown, the features exclude each other, or they leave a choice open.
    pub fn only(
        &self,
        selected: impl IntoIterator<Item = impl AsRef<str>>,
        limits: &Limits,
    ) -> Result<Product> {
        self.least(&Expr::all(selected.into_iter().map(|name| Expr::feature(name.as_ref()))), limits)
    }

    /// Like [`FeatureModel::only`], but a choice that is left open may go to an abstract feature.
    /// FeatureIDE writes no abstract feature into its list of the selected ones.
    pub(crate) fn only_concrete(&self, selected: &[FeatureId], limits: &Limits) -> Result<Product> {
        let named = Expr::all(selected.iter().map(|&id| Expr::feature(self.name(id).clone())));
        let mut sat = self.configured(&named, limits)?;
        let forced = self.forced(&mut sat)?;
        let unselected: Vec<_> =
            self.ids().filter(|&id| !forced.get(id) && !self.features()[id.index()].is_abstract).collect();
        if !sat.solve(&Vec::from_iter(unselected.iter().map(|id| id.literal(false))))? {
            // The open choice is among concrete features, and the error of `least` names it.
            return self.least(&named, limits);
        }
        let no_others = Expr::all(unselected.iter().map(|&id| !Expr::feature(self.name(id).clone())));
        self.least(&(named & no_others), limits)
    }

    /// The features that all solutions of `sat` have. It must just have found one.
    fn forced(&self, sat: &mut Sat) -> Result<Product> {
        let candidates =
            self.ids().map(|id| id.literal(true)).filter(|&literal| sat.value(literal)).collect();
        let forced: HashSet<_> = sat.implied(&[], candidates)?.into_iter().collect();
        Ok(Product::new(self, |id| forced.contains(&id.literal(true))))
    }

    /// The product that has what `configuration` forces, and nothing else.
    pub(crate) fn least(&self, configuration: &Expr, limits: &Limits) -> Result<Product> {
        let mut sat = self.configured(configuration, limits)?;
        let product = self.forced(&mut sat)?;
        if sat.solve(&self.ids().map(|id| id.literal(product.get(id))).collect::<Vec<_>>())? {
            return Ok(product);
        }
        let choices = constraint_lines(&conflict(self, &product.condition(), limits)?);
        Err(Error::input(format!("the features {product} leave a choice open:{choices}"))
            .with_help("add the feature that you choose"))
    }

    /// The one product that satisfies `configuration`.
    ///
    /// # Errors
    /// If there is none, or the configuration leaves a feature open.
    pub fn settle(&self, configuration: &Expr, limits: &Limits) -> Result<Product> {
        self.configured(configuration, limits)?.settle_choices(&[], &format!("`{configuration}`"))
    }

    /// A product that satisfies `configuration`, provided that all such products agree on each of the
    /// `guards`. It is always the same one.
    ///
    /// # Errors
    /// If there is none, or the configuration leaves a guard open.
    pub fn settle_guards<'a>(
        &self,
        configuration: &Expr,
        guards: impl IntoIterator<Item = &'a Expr>,
        limits: &Limits,
    ) -> Result<Product> {
        let mut sat = self.configured(configuration, limits)?;
        let product = sat.product();
        let as_in_product = |guard: &'a Expr| {
            let literal = sat.literal(guard);
            (guard, if product.satisfies(guard) { literal } else { !literal })
        };
        let mut open: Vec<_> = guards.into_iter().map(as_in_product).collect();
        let settled: HashSet<_> =
            sat.implied(&[], open.iter().map(|guard| guard.1).collect())?.into_iter().collect();
        open.retain(|(_, literal)| !settled.contains(literal));
        if open.is_empty() {
            return Ok(product);
        }
        let named: HashSet<_> = open.iter().flat_map(|(guard, _)| guard.features()).collect();
        let features =
            sat.open_names(&[], &product, self.ids().filter(|&id| named.contains(self.name(id))))?;
        let guards = listed(open.iter().map(|(guard, _)| format!("[{guard}]")), 4);
        Err(Error::input(format!(
            "`{configuration}` is not one product: it leaves {features} open, and so {guards}"
        ))
        .with_help(SETTLE_THEM))
    }

    /// The features in which the products that satisfy `configuration` differ.
    pub(crate) fn left_open(&self, configuration: &Expr, limits: &Limits) -> Result<Vec<FeatureId>> {
        let mut sat = self.configured(configuration, limits)?;
        let product = sat.product();
        let literal = |id: FeatureId| id.literal(product.get(id));
        let settled: HashSet<_> = sat.implied(&[], self.ids().map(literal).collect())?.into_iter().collect();
        Ok(self.ids().filter(|&id| !settled.contains(&literal(id))).collect())
    }

    /// A solver that has found a product of `configuration`, and finds no others than those.
    fn configured(&self, configuration: &Expr, limits: &Limits) -> Result<Sat<'_>> {
        let mut sat = Sat::new(self, limits);
        sat.require_some(configuration)?;
        sat.require(configuration);
        Ok(sat)
    }
}

const SETTLE_THEM: &str =
    "say of each whether it is selected, as in `A & !B`, or write `only:A` for no more than you name";

impl Sat<'_> {
    /// The one product with the `chosen` literals of features. Messages call it `subject`.
    pub fn settle_choices(&mut self, chosen: &[Lit], subject: &str) -> Result<Product> {
        let model = self.model;
        if !self.solve(chosen)? {
            let choice = |literal: &Lit| {
                Expr::literal(model.name(FeatureId(literal.vidx32())).clone(), literal.is_pos())
            };
            return Err(self.conflict_error(
                &format!("{subject} breaks the feature model"),
                &Expr::all(chosen.iter().map(choice)),
            ));
        }
        let product = self.product();
        let given: HashSet<_> = chosen.iter().map(|literal| literal.vidx()).collect();
        let open =
            self.open_names(chosen, &product, model.ids().filter(|id| !given.contains(&id.index())))?;
        if open.is_empty() {
            return Ok(product);
        }
        let help =
            if chosen.is_empty() { SETTLE_THEM } else { "give each a heading, and 1 or 0 for every product" };
        Err(Error::input(format!("{subject} leaves {open} unsettled")).with_help(help))
    }

    /// A list for a message of those `features` in which a product with the `assumptions` can differ from `product`.
    fn open_names(
        &mut self,
        assumptions: &[Lit],
        product: &Product,
        features: impl Iterator<Item = FeatureId>,
    ) -> Result<String> {
        let literals: Vec<_> = features.map(|id| id.literal(product.get(id))).collect();
        let settled: HashSet<_> = self.implied(assumptions, literals.clone())?.into_iter().collect();
        let open = literals.iter().filter(|&literal| !settled.contains(literal));
        Ok(listed(open.map(|literal| self.model.name(FeatureId(literal.vidx32()))), 12))
    }
}
