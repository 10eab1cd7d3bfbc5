//! Setting a space up: an order for its variables, and the diagram of its valid products.
//!
//! The first of these that fits its budget wins: the whole feature model; its projection onto
//! the named features by resolution; that projection by enumeration; no diagram at all.

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::Space;
use crate::distinct::once_each;
use crate::features::bdd::{Bdd, Manager, Var, force_order};
use crate::features::cnf::Lit;
use crate::features::project::resolve;
use crate::features::{Expr, FeatureId, FeatureModel, Sat, Scope};
use crate::{Error, Limit, Limits, Projection, Result, tuning};

/// How much work the projection of a large feature model is worth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    /// For questions that test many sets for emptiness, or that need an exact space.
    Full,
    /// For those that ask the solver little without it, and that a large diagram would only slow down.
    Brief,
}

/// What may get a variable of the diagrams: first the variables of a feature model's clauses, and after them
/// the *foreign* names, which expressions use and the model lacks.
struct Items<'a> {
    model: &'a FeatureModel,
    foreign: Vec<Arc<str>>,
    /// The named features of each expression.
    edges: Vec<Vec<usize>>,
    named: Vec<usize>,
}

impl<'a> Items<'a> {
    fn new(model: &'a FeatureModel, expressions: &[&Expr]) -> Self {
        let (mut foreign, mut numbers) = (Vec::new(), HashMap::new());
        let mut item = |name: &Arc<str>| match model.id(name) {
            Some(feature) => feature.index(),
            None => *numbers.entry(name.clone()).or_insert_with(|| {
                foreign.push(name.clone());
                model.cnf().variables + foreign.len() - 1
            }),
        };
        let edges: Vec<Vec<_>> = expressions.iter().map(|e| e.features().map(&mut item).collect()).collect();
        let mut named = edges.concat();
        named.sort_unstable();
        named.dedup();
        Self { model, foreign, edges, named }
    }

    fn bound(&self) -> usize {
        self.model.cnf().variables + self.foreign.len()
    }

    fn name(&self, item: usize) -> Option<&Arc<str>> {
        match item.checked_sub(self.model.cnf().variables) {
            Some(foreign) => self.foreign.get(foreign),
            None => self.model.features().get(item).map(|feature| &feature.name),
        }
    }

    /// The named items, from the last that an expression names to the first. Guards are mostly written in the
    /// order in which runs meet them. With the later ones on top, a further step adds few nodes to a set.
    fn latest_first(&self) -> Vec<usize> {
        Vec::from_iter(once_each(self.edges.iter().flatten().copied())).into_iter().rev().collect()
    }

    /// The variable of each item in `items`, in an order that suits `clauses`.
    fn order(&self, mut items: Vec<usize>, clauses: &[Vec<Lit>]) -> Vec<Option<Var>> {
        let mut edges: Vec<Vec<_>> =
            clauses.iter().map(|c| c.iter().map(|lit| lit.vidx()).collect()).collect();
        edges.extend_from_slice(&self.edges);
        // An item that is no feature starts beside the last feature of the first edge that gives it one.
        let mut anchor: Vec<_> = (0..self.bound()).collect();
        for edge in &edges {
            let last = edge.iter().map(|&item| anchor[item]).filter(|&item| item < self.model.len()).max();
            for &item in edge {
                if let Some(last) = last
                    && anchor[item] >= self.model.len()
                {
                    anchor[item] = last;
                }
            }
        }
        items.sort_by_key(|&item| anchor[item]);
        self.levels(items, &edges)
    }

    /// The variable of each item in `items`, which FORCE moves so that those of each edge are close.
    fn levels(&self, items: Vec<usize>, edges: &[Vec<usize>]) -> Vec<Option<Var>> {
        let mut variables = vec![None; self.bound()];
        for (level, item) in force_order(items, self.bound(), edges).into_iter().enumerate() {
            variables[item] = Some(2 * level as Var);
        }
        variables
    }
}

/// The conjunction of `clauses`, or `None` if it takes more than `steps`.
fn conjoin(
    bdd: &mut Manager,
    clauses: &[Vec<Lit>],
    variables: &[Option<Var>],
    steps: usize,
) -> Result<Option<Bdd>> {
    bdd.attempt(steps, |bdd| {
        let broken = |literal: &Lit| Some((variables[literal.vidx()]?, literal.is_neg()));
        let parts = clauses.iter().map(|clause| bdd.cube(clause.iter().filter_map(broken)));
        let parts = parts.map(|violation| Ok(!violation?)).collect::<Result<_>>()?;
        bdd.all(parts)
    })
}

/// How many of `kept` can take any values while the rest of the last solution stays as it is.
fn free_features(sat: &Sat, kept: &[(FeatureId, Var)]) -> usize {
    let clauses = &sat.model.cnf().clauses;
    // By variable, the clauses that it satisfies; and by clause, how many variables do.
    let (mut satisfied, mut satisfiers) = (HashMap::<_, HashSet<_>>::new(), vec![0; clauses.len()]);
    for (at, clause) in clauses.iter().enumerate() {
        for literal in clause.iter().filter(|&&literal| sat.value(literal)) {
            if satisfied.entry(literal.vidx()).or_default().insert(at) {
                satisfiers[at] += 1;
            }
        }
    }
    let mut free = 0;
    for (feature, _) in kept {
        let own = satisfied.remove(&feature.index()).unwrap_or_default();
        if own.iter().all(|&at| satisfiers[at] > 1) {
            free += 1;
            for at in own {
                satisfiers[at] -= 1;
            }
        }
    }
    free
}

/// The assignments to `kept` that some product has, or `None` if there are too many.
fn enumerate(
    bdd: &mut Manager,
    model: &FeatureModel,
    kept: &[(FeatureId, Var)],
    limits: &Limits,
) -> Result<Option<Bdd>> {
    let (mut sat, mut found) = (Sat::new(model, limits), Vec::new());
    while sat.solve(&[])? {
        // The first solution often shows at once that there are too many.
        let at_least =
            if found.is_empty() { 1_usize << free_features(&sat, kept).min(14) } else { found.len() };
        if at_least * (model.cnf().variables + at_least / 8) > tuning::ENUMERATION_WORK {
            return Ok(None);
        }
        let value = |feature: FeatureId| sat.value(feature.literal(true));
        found.push(bdd.cube(kept.iter().map(|&(feature, var)| (var, value(feature))))?);
        let blocking = kept.iter().map(|&(feature, _)| feature.literal(!value(feature))).collect();
        sat.pending.clauses.push(blocking);
    }
    Ok(Some(bdd.any(found)?))
}

/// The projection of `model` onto `kept`: from its `clauses` if resolution gave some and `steps` suffice,
/// else by enumeration.
fn projection(
    bdd: &mut Manager,
    model: &FeatureModel,
    (clauses, steps): (Option<&[Vec<Lit>]>, usize),
    kept: &[(FeatureId, Var)],
    limits: &Limits,
) -> Result<Option<Bdd>> {
    let mut variables = vec![None; model.len()];
    for &(feature, var) in kept.iter() {
        variables[feature.index()] = Some(var);
    }
    if let Some(clauses) = clauses
        && let Some(valid) = conjoin(bdd, clauses, &variables, steps)?
    {
        return Ok(Some(valid));
    }
    enumerate(bdd, model, kept, limits)
}

impl<'a> Space<'a> {
    /// As [`Space::new`], but a name that `model` lacks is a foreign variable, which nothing constrains.
    pub(super) fn over(
        effort: Effort,
        model: &'a FeatureModel,
        scope: &Scope,
        expressions: &[&Expr],
        limits: &Limits,
    ) -> Result<Self> {
        model.check_names(scope.condition())?;
        let items = Items::new(model, &[expressions, &[scope.condition()]].concat());
        let mut space = Self {
            bdd: Manager::new(limits),
            model,
            variables: HashMap::new(),
            named: Vec::new(),
            whole: None,
            valid: Bdd::TRUE,
            exact: true,
            scope: Bdd::TRUE,
            listed: scope.products().map(<[_]>::to_vec),
            sat: None,
            shortener: None,
            limits: limits.clone(),
        };
        if !space.build_whole(&items)? {
            space.build_projection(&items, effort)?;
        }
        space.scope = space.of(scope.condition())?;
        if space.is_empty(space.scope)? {
            Sat::new(model, limits).require_some(scope.condition())?;
        }
        if let Some(products) = scope.products() {
            let listed = space.like_any(products)?;
            space.scope = space.and(space.scope, listed)?;
        }
        if space.is_empty(space.scope)? {
            return Err(Error::input("none of the listed products is in the scope")
                .with_help("list a product that satisfies the condition, or drop the condition"));
        }
        Ok(space)
    }

    fn set_variables(&mut self, items: &Items, variables: &[Option<Var>]) {
        let entry = |item: usize| Some((variables[item]?, items.name(item)?.clone()));
        self.variables = (0..items.bound()).filter_map(entry).map(|(var, name)| (name, var)).collect();
        self.named = items.named.iter().copied().filter_map(entry).collect();
        self.named.sort_unstable();
    }

    fn build_whole(&mut self, items: &Items) -> Result<bool> {
        let cnf = self.model.cnf();
        if cnf.variables > tuning::WHOLE_MODEL_VARIABLES || self.limits.projection > Projection::Whole {
            return Ok(false);
        }
        let variables = items.order((0..items.bound()).collect(), &cnf.clauses);
        self.set_variables(items, &variables);
        let features: HashSet<_> = self.variables.values().copied().collect();
        let named: HashSet<_> = self.named().into_iter().collect();
        let Some(encoded) = conjoin(&mut self.bdd, &cnf.clauses, &variables, tuning::WHOLE_MODEL_STEPS)?
        else {
            return Ok(false);
        };
        let built = self.bdd.attempt(tuning::WHOLE_MODEL_STEPS, |bdd| {
            let whole = bdd.exists(encoded, |var| !features.contains(&var))?;
            Ok((whole, bdd.exists(whole, |var| !named.contains(&var))?))
        })?;
        let Some((whole, valid)) = built else { return Ok(false) };
        (self.whole, self.valid) = (Some(whole), valid);
        Ok(true)
    }

    fn build_projection(&mut self, items: &Items, effort: Effort) -> Result<()> {
        let is_hopeless = effort == Effort::Brief && items.named.len() > tuning::FEW_FEATURES;
        let is_skipped = is_hopeless || self.limits.projection == Projection::Solver;
        let valid = if is_skipped { None } else { self.project(items, effort)? };
        if valid.is_none() {
            // The clauses get no diagram, so they have no say in the order.
            self.set_variables(items, &items.levels(items.latest_first(), &items.edges));
            self.bdd = Manager::new(&self.limits);
        }
        (self.valid, self.exact) = (valid.unwrap_or(Bdd::TRUE), valid.is_some());
        Ok(())
    }

    /// Orders the named features, and gives the assignments to them that some product has.
    fn project(&mut self, items: &Items, effort: Effort) -> Result<Option<Bdd>> {
        let own = items.named.iter().filter(|&&item| item < self.model.len());
        let features: Vec<_> = own.map(|&item| FeatureId::new(item)).collect();
        let clauses = resolve(self.model, &features, &self.limits)?;
        self.set_variables(items, &items.order(items.named.clone(), clauses.as_deref().unwrap_or_default()));
        self.bdd = Manager::new(&self.limits);
        let steps = match effort {
            Effort::Full => tuning::PROJECTED_MODEL_STEPS,
            Effort::Brief => tuning::BRIEF_PROJECTED_MODEL_STEPS,
        };
        let kept = self.shared_with(self.model);
        let valid = projection(&mut self.bdd, self.model, (clauses.as_deref(), steps), &kept, &self.limits)?;
        let is_small = |valid| self.bdd.descendants(valid).len() <= tuning::BRIEF_PROJECTED_MODEL_NODES;
        // Few assignments are worth keeping at any size, since bitsets can search them.
        let are_few = |valid| self.bdd.count(valid, items.named.len()) <= tuning::PRODUCTS_IN_BITSETS.into();
        Ok(valid.filter(|&valid| effort == Effort::Full || is_small(valid) || are_few(valid)))
    }

    fn shared_with(&self, model: &FeatureModel) -> Vec<(FeatureId, Var)> {
        self.named.iter().filter_map(|(var, name)| Some((model.id(name)?, *var))).collect()
    }

    /// The assignments to the named features that some product of `other` agrees with.
    pub(super) fn valid_in(&mut self, other: &FeatureModel) -> Result<Bdd> {
        let kept = self.shared_with(other);
        let clauses = resolve(other, &Vec::from_iter(kept.iter().map(|kept| kept.0)), &self.limits)?;
        projection(
            &mut self.bdd,
            other,
            (clauses.as_deref(), tuning::PROJECTED_MODEL_STEPS),
            &kept,
            &self.limits,
        )?
        .ok_or_else(|| Limit::Projection.reached())
    }

    /// Whether every member of a set is a product, as a claim about all second members of pairs needs.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// Fails unless [`Space::is_exact`].
    pub fn require_exact(&self) -> Result<()> {
        if self.exact { Ok(()) } else { Err(Limit::Projection.reached()) }
    }
}
