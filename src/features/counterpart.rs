//! Refinement of feature models (Thüm, Batory and Kästner, 2009), on the features that they share.
//!
//! A rule of the other model over shared features is one question to the solver. The rules that
//! name other variables are projected. If that is too costly, counterexample-guided abstraction
//! refinement tries one assignment to those variables at a time (Janota and Marques-Silva, 2011).

use std::sync::Arc;

use hashbrown::HashSet;

use super::cnf::{Cnf, Lit};
use super::feature_model::Rule;
use super::project::project;
use super::sat::conflict;
use super::{Expr, FeatureId, FeatureModel, Product, Sat, Scope};
use crate::{Limit, Limits, Location, Result, tuning};

/// A product of one feature model that no product of another agrees with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct UnmatchedProduct {
    /// The product that has no counterpart.
    pub product: Product,
    /// The other model's constraints that rule it out: a minimal set.
    pub conflict: Vec<(Location, String)>,
}

impl FeatureModel {
    /// A product in `scope` that no product of `other` agrees with on the features that both
    /// models have. If there is none, this model refines `other`.
    ///
    /// ```
    /// use refam::Limits;
    /// use refam::features::{FeatureModel, Scope};
    ///
    /// let old = FeatureModel::new(["Soda", "Tea"], ["Soda | Tea".parse()?])?;
    /// let new = FeatureModel::new(["Soda", "Tea", "Milk"], ["Soda | Tea | Milk".parse()?])?;
    /// assert!(old.unmatched(&new, &Scope::all(), &Limits::default())?.is_none());
    /// let milk = new.unmatched(&old, &Scope::all(), &Limits::default())?.unwrap();
    /// assert_eq!(milk.product.to_string(), "{Milk}");
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the scope has no product, two features differ just in letter case, or a limit is reached.
    pub fn unmatched(
        &self,
        other: &Self,
        scope: &Scope,
        limits: &Limits,
    ) -> Result<Option<UnmatchedProduct>> {
        self.require_same_case(other)?;
        let mut sat = Sat::new(self, limits);
        sat.require_some(scope.condition())?;
        sat.require(scope.condition());
        let mut search = Search::new(sat, other, limits);
        let product = match scope.products() {
            Some(products) => search.among(products)?,
            None => search.among_all(limits)?,
        };
        let Some(product) = product else { return Ok(None) };
        let shared = other.names().filter(|name| self.id(name).is_some());
        let agreement = Expr::all(shared.map(|name| Expr::literal(name, product.has(name))));
        Ok(Some(UnmatchedProduct { conflict: conflict(other, &agreement, limits)?, product }))
    }

    /// What `other` asks of the shared features and of the `named` ones, beyond what this model does.
    /// Two versions of a large feature model leave only their few differences, in whatever formats.
    pub(super) fn further_constraints(
        &self,
        other: &Self,
        named: impl Iterator<Item = FeatureId>,
        limits: &Limits,
    ) -> Result<Self> {
        let rules = self.new_rules(other);
        let mut search = Search::new(Sat::new(self, limits), other, limits);
        let (mut rules, private): (Vec<_>, Vec<_>) = rules.partition(|rule| search.is_shared(rule));
        rules.extend(search.projected(&private, named, limits)?.unwrap_or(private));
        let mut left = Vec::new();
        for rule in rules {
            if !search.is_shared(&rule) || search.is_breakable(&rule)? {
                left.push(rule);
            }
        }
        other.with_rules(left)
    }

    /// The rules of `other` that this model does not have word for word.
    fn new_rules<'o>(&self, other: &'o Self) -> impl Iterator<Item = Rule> + use<'o> {
        let known: HashSet<_> = self.constraints.iter().filter_map(|c| by_names(self, &c.rule)).collect();
        let rules = other.constraints.iter().map(|constraint| &constraint.rule);
        rules.filter(move |rule| !by_names(other, rule).is_some_and(|rule| known.contains(&rule))).cloned()
    }

    /// The same features under other rules.
    fn with_rules(&self, rules: impl IntoIterator<Item = Rule>) -> Result<Self> {
        let (mut model, nowhere) = (Self::default(), Location::whole(""));
        (model.table, model.helpers) = (self.table.clone(), self.helpers);
        rules.into_iter().try_for_each(|rule| model.constrain(rule, nowhere.clone()))?;
        Ok(model)
    }
}

/// A rule in terms of names and not of positions, so that it can be compared across feature models.
#[derive(PartialEq, Eq, Hash)]
enum NamedRule {
    Formula(Expr),
    Group { parent_and_members: Vec<Arc<str>>, min: usize, max: usize },
}

/// `None` for a clause with an auxiliary variable, which means nothing in another file.
fn by_names(model: &FeatureModel, rule: &Rule) -> Option<NamedRule> {
    match rule {
        Rule::Formula(formula) => Some(NamedRule::Formula(formula.clone())),
        Rule::Clause(literals) => {
            let named = |literal: &Lit| {
                Some(Expr::literal(model.features().get(literal.vidx())?.name.clone(), literal.is_pos()))
            };
            Some(NamedRule::Formula(Expr::any(literals.iter().map(named).collect::<Option<Vec<_>>>()?)))
        }
        Rule::Group { parent, members, min, max } => {
            let names = [parent].into_iter().chain(members).map(|&id| model.name(id).clone());
            Some(NamedRule::Group { parent_and_members: names.collect(), min: *min, max: *max })
        }
    }
}

/// Looks for a product of our feature model that has no counterpart in theirs.
struct Search<'a> {
    own: Sat<'a>,
    theirs: Sat<'a>,
    /// For each shared feature of the other model, ours.
    shared: Vec<Option<FeatureId>>,
    /// A literal of ours that is always false.
    never: Lit,
}

impl<'a> Search<'a> {
    fn new(mut own: Sat<'a>, other: &'a FeatureModel, limits: &Limits) -> Self {
        let mut shared: Vec<_> = other.names().map(|name| own.model.id(name)).collect();
        shared.resize(other.len() + other.helpers, None);
        Self { never: own.pending.or(&[]), own, theirs: Sat::new(other, limits), shared }
    }

    fn has_counterpart(&mut self, product: &Product) -> Result<bool> {
        let other = self.theirs.model;
        let shared = other.ids().filter(|id| self.shared[id.index()].is_some());
        self.theirs.solve(&Vec::from_iter(shared.map(|id| id.literal(product.has(other.name(id))))))
    }

    fn among(&mut self, products: &[Product]) -> Result<Option<Product>> {
        for product in products {
            if !self.has_counterpart(product)? {
                return Ok(Some(product.clone()));
            }
        }
        Ok(None)
    }

    fn among_all(&mut self, limits: &Limits) -> Result<Option<Product>> {
        let rules = self.own.model.new_rules(self.theirs.model);
        let (shared, private): (Vec<_>, Vec<_>) = rules.partition(|rule| self.is_shared(rule));
        if let Some(product) = self.breaking_any(&shared)? {
            return Ok(Some(product));
        }
        match self.projected(&private, [], limits)? {
            Some(clauses) => self.breaking_any(&clauses),
            None => self.by_abstraction_refinement(&private),
        }
    }

    /// What `rules` of theirs say of the shared features and the `named` ones, unless that is too costly.
    fn projected(
        &self,
        rules: &[Rule],
        named: impl IntoIterator<Item = FeatureId>,
        limits: &Limits,
    ) -> Result<Option<Vec<Rule>>> {
        let other = self.theirs.model;
        let keep: Vec<_> = other.ids().filter(|id| self.shared[id.index()].is_some()).chain(named).collect();
        let clauses = project(&other.with_rules(rules.iter().cloned())?, &Cnf::default(), &keep, limits)?;
        Ok(clauses.map(|clauses| clauses.into_iter().map(Rule::Clause).collect()))
    }

    fn is_shared(&self, rule: &Rule) -> bool {
        match rule {
            Rule::Formula(expr) => expr.features().all(|name| self.own.model.id(name).is_some()),
            Rule::Clause(literals) => literals.iter().all(|literal| self.shared[literal.vidx()].is_some()),
            Rule::Group { parent, members, .. } => {
                members.iter().chain([parent]).all(|feature| self.shared[feature.index()].is_some())
            }
        }
    }

    /// Whether some product of ours breaks a rule over shared features.
    fn is_breakable(&mut self, rule: &Rule) -> Result<bool> {
        let broken = self.breaking(rule);
        self.own.solve(&broken)
    }

    fn breaking_any(&mut self, rules: &[Rule]) -> Result<Option<Product>> {
        for rule in rules {
            if self.is_breakable(rule)? {
                return Ok(Some(self.own.product()));
            }
        }
        Ok(None)
    }

    /// Every product without a counterpart stays a solution of `own`. Each counterpart that is found fixes the
    /// variables that we lack, and `own` then keeps only the products that break a rule under those values.
    fn by_abstraction_refinement(&mut self, rules: &[Rule]) -> Result<Option<Product>> {
        for _ in 0..tuning::COUNTERPART_WORK.div_ceil(rules.len() + 100) {
            if !self.own.solve(&[])? {
                return Ok(None);
            }
            let product = self.own.product();
            if !self.has_counterpart(&product)? {
                return Ok(Some(product));
            }
            let mut some_rule_broken = Vec::new();
            for rule in rules {
                let rule_holds: Vec<_> = self.breaking(rule).into_iter().map(|literal| !literal).collect();
                if !rule_holds.contains(&!self.never) {
                    some_rule_broken.push(!self.own.pending.or(&rule_holds));
                }
            }
            self.own.pending.clauses.push(some_rule_broken);
        }
        Err(Limit::Counterparts.reached())
    }

    /// Our literals that all hold just when a rule of theirs is broken. What we lack has the value
    /// that it has in their last solution.
    fn breaking(&mut self, rule: &Rule) -> Vec<Lit> {
        let ours = |literal: Lit| match self.shared[literal.vidx()] {
            Some(feature) => feature.literal(literal.is_pos()),
            None if self.theirs.value(literal) => !self.never,
            None => self.never,
        };
        match rule {
            Rule::Clause(literals) => literals.iter().map(|&literal| !ours(literal)).collect(),
            Rule::Formula(expr) => {
                let expr = expr.substitute(&|name| match self.theirs.model.id(name) {
                    Some(id) if ours(id.literal(true)) == self.never => Expr::False,
                    Some(id) if ours(id.literal(false)) == self.never => Expr::True,
                    _ => Expr::feature(name.clone()),
                });
                vec![!self.own.literal(&expr)]
            }
            Rule::Group { parent, members, min, max } => {
                let members: Vec<_> = members.iter().map(|member| ours(member.literal(true))).collect();
                let parent = ours(parent.literal(true));
                let [enough, too_many] = [*min, max.saturating_add(1)].map(|number| match number {
                    0 => !self.never,
                    _ if number > members.len() => self.never,
                    _ => self.own.pending.at_least(&members, number),
                });
                vec![parent, self.own.pending.or(&[!enough, too_many])]
            }
        }
    }
}
