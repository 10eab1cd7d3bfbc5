//! Making a plan.

use std::num::NonZeroUsize;
use std::sync::Arc;

use bitvec::vec::BitVec;
use hashbrown::{HashMap, HashSet};

use super::assign::Assigner;
use super::choose::choose;
use super::since::Change;
use super::{Grounds, Inputs, Plan, PlannedProduct, Sources};
use crate::features::{Product, Sampling, Scope, Set, Space};
use crate::model::Model;
use crate::suite::cover::covered::{Covered, PlanScope};
use crate::suite::cover::survey::{Question, Survey};
use crate::suite::reuse::basis::Basis;
use crate::suite::{Cover, Criteria, Gap, Mutator, NewPlan, Refusals, Suite, Test, digest};
use crate::{Error, Limits, Result};

/// Makes plans.
///
/// ```
/// use refam::features::Scope;
/// use refam::suite::{Ending, Planner, Step, Suite, Test};
///
/// let text = "features Tea, Milk \n initial s \n s -> s : tea [Tea]";
/// let model = refam::formats::Reader::new().parse("drinks.fam", text)?;
/// let suite = Suite::new([Test::new([Step::new("tea")], Ending::Open)])?;
/// let shipped = [model.features().product(["Tea"])?, model.features().product(["Tea", "Milk"])?];
/// let plan = Planner::new(&model, &suite).by_footprint().plan(&Scope::listed(shipped))?;
/// assert_eq!((plan.runs(), plan.saved()), (1, 1));
/// assert_eq!(&*plan.products[1].reuse[0].from, "p1");
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Planner<'a> {
    model: &'a Model,
    suite: &'a Suite,
    grounds: Grounds,
    implementation: Option<&'a Model>,
    old: Option<&'a Model>,
    sensitive: Vec<String>,
    criteria: Criteria,
    strength: Option<usize>,
    walk_steps: Option<NonZeroUsize>,
    seed: u64,
    wants_score: bool,
    limits: Limits,
}

impl<'a> Planner<'a> {
    /// Plans that skip nothing, and look for transitions that no planned product covers.
    pub fn new(model: &'a Model, suite: &'a Suite) -> Self {
        let (grounds, implementation, old, sensitive, strength, walk_steps, seed, limits) =
            Default::default();
        let criteria = Criteria::new(Cover::Transitions, Refusals::None);
        Self {
            model,
            suite,
            grounds,
            implementation,
            old,
            sensitive,
            criteria,
            strength,
            walk_steps,
            seed,
            wants_score: false,
            limits,
        }
    }

    /// Skips a test on a product that agrees with an earlier one on the test's footprint.
    pub fn by_footprint(self) -> Self {
        Self { grounds: Grounds::Footprint, implementation: None, ..self }
    }

    /// Skips a test if this model of the implementation gives it the verdicts of an earlier product.
    pub fn by_implementation(self, implementation: &'a Model) -> Self {
        Self { grounds: Grounds::Impl, implementation: Some(implementation), ..self }
    }

    /// Makes the plan partial: it has just the pairs of a test and a product that are new or to rerun after
    /// the change from this `old` version of the model. See [`Suite::impact`].
    ///
    /// ```
    /// use refam::features::Scope;
    /// use refam::formats::Reader;
    /// use refam::suite::{Ending, Planner, Step, Suite, Test};
    ///
    /// let text = "features Tea \n initial s \n s -> s : water";
    /// let old = Reader::new().parse("old.fam", text)?;
    /// let new = Reader::new().parse("new.fam", &format!("{text} \n s -> s : tea [Tea]"))?;
    /// let suite = Suite::new(["water", "tea"].map(|action| Test::new([Step::new(action)], Ending::Open)))?;
    /// let plan = Planner::new(&new, &suite).since(&old).plan(&Scope::all())?;
    /// assert_eq!(plan.products[0].run, [suite.tests()[1].id.clone()]);
    /// assert_eq!(plan.since.unwrap().no_build.when.unwrap(), "!Tea");
    /// # Ok::<(), refam::Error>(())
    /// ```
    pub fn since(self, old: &'a Model) -> Self {
        Self { old: Some(old), ..self }
    }

    /// Skips nothing between products that differ in one of these features, or below it in the tree.
    pub fn sensitive(self, features: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { sensitive: features.into_iter().map(Into::into).collect(), ..self }
    }

    /// Reports as uncovered what misses these criteria.
    pub fn criteria(self, criteria: Criteria) -> Self {
        Self { criteria, ..self }
    }

    /// If the products are not listed, they also have every valid interaction of so many features.
    pub fn strength(self, strength: usize) -> Self {
        Self { strength: Some(strength), ..self }
    }

    /// Also demands a random walk of so many steps on each product that is built. In a partial plan, that is
    /// each one whose model has changed, whether or not a test meets the change.
    pub fn walks(self, steps: NonZeroUsize) -> Self {
        Self { walk_steps: Some(steps), ..self }
    }

    /// Seeds the choice of products. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Also counts the faults that the plan's runs kill, as [`Mutator::quick_score`] does, unless it is partial.
    pub fn with_score(self) -> Self {
        Self { wants_score: true, ..self }
    }

    /// Works within these limits.
    pub fn limits(self, limits: &Limits) -> Self {
        Self { limits: limits.clone(), ..self }
    }

    /// A plan for the listed products of `scope`, in their order. If it has no list, for a few of
    /// its products that between them run every test. Products with no name are `p1`, `p2`, ...
    ///
    /// # Errors
    /// If a name is unknown or repeats, the scope has no product, or a limit is reached.
    pub fn plan(&self, scope: &Scope) -> Result<Plan> {
        Ok(self.explained(scope)?.plan)
    }

    /// As [`Planner::plan`], with a text for people.
    ///
    /// # Errors
    /// As [`Planner::plan`].
    pub fn explained(&self, scope: &Scope) -> Result<NewPlan<'a>> {
        let Self { model, limits, .. } = self;
        let _phase = limits.phase("planning");
        if scope.products().is_some_and(<[_]>::is_empty) {
            return Err(Error::input("none of the listed products is in the scope"));
        }
        let change = self.old.map(|old| Change::new(old, model, self.suite, scope, limits)).transpose()?;
        let suite = change.as_ref().map_or(self.suite, |change| &change.suite);
        suite.check_names(&[model])?;
        let family = Scope::all().when(scope.condition().clone());
        let named = model.conditions().iter().chain(suite.restrictions());
        let named = named.chain(change.iter().flat_map(Change::conditions));
        let mut space = Space::new(model.features(), &family, named, limits)?;
        let all = space.scope();
        let listed =
            scope.products().map(|listed| Vec::from_iter(listed.iter().map(|it| it.onto(model.features()))));
        let mut question = Question::new(&self.criteria, &family, &space);
        // A team answers for the products that it lists. A choice of ours must hide no gap of the family.
        if let Some(listed) = &listed {
            let alike = space.like_any(listed)?;
            (question.products, question.exact_in, question.wants_wide_paths) = (alike, alike, false);
        }
        let mut survey = Survey::new(model, &mut space, &question, suite.tests(), limits)?;
        let mut walker = survey.family.walker(&mut space);
        let conditions: Vec<_> =
            suite.tests().iter().map(|test| walker.applies(test, all)).collect::<Result<_>>()?;
        let mut covered = Covered::new(survey, &mut space, suite)?;
        let products = match listed {
            Some(listed) => listed,
            None => self.chosen(&mut space, conditions.iter().chain(&covered.products).copied(), scope)?,
        };
        let members = members_of(&space, &conditions, &products)?;
        let mut plan = match &change {
            Some(change) => self.partial(&mut space, change, &products, scope)?,
            None => self.assigned(suite, &products, conditions.iter().map(|set| &members[set]))?,
        };

        // A partial plan has the gaps of the whole one, so that a change that no test meets is noticed.
        let planned = space.like_any(&products)?;
        covered.complete_for(&mut space, suite, planned)?;
        let gaps = covered
            .left_out(&mut space, &PlanScope { planned, relevant: question.products, each: question.each })?;
        plan.uncovered = gaps.iter().map(Gap::with_obstacle).collect();
        let unrunnable = suite.tests().iter().zip(&conditions).filter(|(_, set)| members[*set].not_any());
        plan.unrunnable = unrunnable.map(|(test, _)| test.id.clone()).collect();
        if !plan.is_partial() {
            for (planned, own) in plan.products.iter_mut().zip(covered.by_product(&space, &products)?) {
                planned.coverage = Some((own.covered, own.total));
            }
        }
        let wants_score = self.wants_score && !plan.is_partial() && !plan.products.is_empty();
        let mutator = Mutator::new(model, suite).plan(&plan).criteria(self.criteria).limits(limits);
        Ok(NewPlan {
            score: if wants_score { mutator.quick_score(scope)? } else { None },
            wants_score,
            plan,
            suite: self.suite,
            criteria: self.criteria,
            gaps,
            is_of_listed_products: scope.products().is_some(),
            wording: model.wording(scope, limits),
        })
    }

    /// The plan for the runs that `change` makes necessary. `products` are those of the whole plan.
    fn partial(
        &self,
        space: &mut Space,
        change: &Change,
        products: &[Product],
        scope: &Scope,
    ) -> Result<Plan> {
        let needs = change.needs(space, self.walk_steps.is_some())?;
        let products = match scope.products() {
            Some(_) => products.to_vec(),
            None if space.is_empty(needs.built)? => Vec::new(),
            // The products of the whole plan may be just those that the change leaves alone.
            None => self.chosen(space, needs.wanted.iter().copied(), scope)?,
        };
        let members = members_of(space, &needs.runs, &products)?;
        let mut plan = self.assigned(&change.suite, &products, needs.runs.iter().map(|set| &members[set]))?;
        plan.inputs.since = self.old.map(digest::of_version);
        plan.inputs.remaining_suite = Some(change.suite.digest());
        plan.since = Some(change.record(space, &needs, &plan, &products, scope)?);
        Ok(plan)
    }

    /// A few products of `scope`, with one in each of the `wanted` sets that is not empty.
    fn chosen(
        &self,
        space: &mut Space,
        wanted: impl IntoIterator<Item = Set>,
        scope: &Scope,
    ) -> Result<Vec<Product>> {
        choose(space, self.model.features(), wanted, self.sample(scope)?, self.seed, &self.limits)
    }

    fn sample(&self, scope: &Scope) -> Result<Vec<Product>> {
        let Some(strength) = self.strength else { return Ok(Vec::new()) };
        let sampling = Sampling::new(strength).when(scope.condition().clone()).seed(self.seed);
        self.model.features().sample(&sampling, &self.limits)
    }

    /// The plan in which each test of `suite` runs or is reused on the products that `demands` has for it.
    fn assigned<'m>(
        &self,
        suite: &Suite,
        products: &[Product],
        demands: impl Iterator<Item = &'m BitVec>,
    ) -> Result<Plan> {
        let mut basis = Basis::new(self.model, self.implementation, &self.sensitive, &self.limits)?;
        let skips = self.grounds != Grounds::None;
        if skips {
            basis.require_products(products, &self.limits)?;
        }
        let mut planned = unplanned(products)?;
        let mut assigner = Assigner::new(&mut basis, products);
        for (test, demand) in suite.tests().iter().zip(demands).filter(|(_, demand)| demand.any()) {
            self.limits.check()?;
            if skips && test.is_reusable() {
                assigner.assign(test, demand.clone(), &mut planned)?;
            } else {
                for at in demand.iter_ones() {
                    planned[at].run.push(test.id.clone());
                }
            }
        }
        let skips_across = assigner.skips_across;
        Ok(Plan {
            inputs: Inputs::new(self.model, self.suite, self.implementation),
            grounds: self.grounds,
            hypothesis: skips.then(|| basis.hypothesis()),
            sensitive: basis.names(basis.sensitive.iter().copied()),
            unmodelled: basis.unmodelled(self.model.features().ids().filter(|id| skips_across[id.index()])),
            products: planned,
            unrunnable: Vec::new(),
            uncovered: Vec::new(),
            allows_gaps: false,
            walk_steps: self.walk_steps,
            since: None,
            sources: Sources::default(),
            is_sealed: true,
            heeds_every_order: skips && suite.tests().iter().any(Test::has_burst),
        })
    }
}

/// For each of `sets`, which of `products` it has.
fn members_of(space: &Space, sets: &[Set], products: &[Product]) -> Result<HashMap<Set, BitVec>> {
    let mut members = HashMap::new();
    for &set in sets {
        if !members.contains_key(&set) {
            let row: Result<BitVec> = products.iter().map(|product| space.contains(set, product)).collect();
            members.insert(set, row?);
        }
    }
    Ok(members)
}

/// The products under distinct names, with nothing to do yet.
fn unplanned(products: &[Product]) -> Result<Vec<PlannedProduct>> {
    let mut taken = HashSet::new();
    if let Some(name) = products.iter().filter_map(Product::name).find(|&name| !taken.insert(name)) {
        return Err(Error::input(format!("two products are called `{name}`")).with_help("rename one of them"));
    }
    let mut spare = (1..).map(|number: usize| format!("p{number}")).filter(|name| !taken.contains(&**name));
    let planned = |product: &Product| PlannedProduct {
        name: product.name().map_or_else(|| spare.next().unwrap_or_default().into(), Arc::from),
        product: product.features().map(Arc::from).collect(),
        run: Vec::new(),
        reuse: Vec::new(),
        coverage: None,
    };
    Ok(products.iter().map(planned).collect())
}
