//! Making a plan.

use std::sync::Arc;

use bitvec::vec::BitVec;
use hashbrown::{HashMap, HashSet};

use super::assign::Assigner;
use super::choose::choose;
use super::{Grounds, Inputs, Plan, PlannedProduct, Sources};
use crate::features::{Product, Sampling, Scope, Space};
use crate::model::Model;
use crate::suite::cover::covered::{Covered, PlanScope};
use crate::suite::cover::survey::{Question, Survey};
use crate::suite::reuse::basis::Basis;
use crate::suite::{Cover, Criteria, Gap, NewPlan, Refusals, Suite};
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
    sensitive: Vec<String>,
    criteria: Criteria,
    strength: Option<usize>,
    seed: u64,
    limits: Limits,
}

impl<'a> Planner<'a> {
    /// Plans that skip nothing, and look for transitions that no planned product covers.
    pub fn new(model: &'a Model, suite: &'a Suite) -> Self {
        let (grounds, implementation, sensitive, strength, seed, limits) = Default::default();
        let criteria = Criteria::new(Cover::Transitions, Refusals::None);
        Self { model, suite, grounds, implementation, sensitive, criteria, strength, seed, limits }
    }

    /// Skips a test on a product that agrees with an earlier one on the test's footprint.
    pub fn by_footprint(self) -> Self {
        Self { grounds: Grounds::Footprint, implementation: None, ..self }
    }

    /// Skips a test if this model of the implementation gives it the verdicts of an earlier product.
    pub fn by_implementation(self, implementation: &'a Model) -> Self {
        Self { grounds: Grounds::Impl, implementation: Some(implementation), ..self }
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

    /// Seeds the choice of products. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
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
        let Self { model, suite, limits, .. } = self;
        let _phase = limits.phase("planning");
        suite.check_names(&[model])?;
        let family = Scope::all().when(scope.condition().clone());
        let named = model.conditions().iter().chain(suite.restrictions());
        let mut space = Space::new(model.features(), &family, named, limits)?;
        let all = space.scope();
        let listed = match scope.products() {
            Some([]) => return Err(Error::input("none of the listed products is in the scope")),
            Some(listed) => Some(Vec::from_iter(listed.iter().map(|it| it.onto(model.features())))),
            None => None,
        };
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
            None => {
                let wanted = conditions.iter().chain(&covered.products).copied();
                choose(&mut space, model.features(), wanted, self.sample(scope)?, self.seed, limits)?
            }
        };
        let mut members = HashMap::new();
        for &set in &conditions {
            if !members.contains_key(&set) {
                let row: Result<BitVec> =
                    products.iter().map(|product| space.contains(set, product)).collect();
                members.insert(set, row?);
            }
        }
        let mut plan = self.assigned(&products, conditions.iter().map(|set| &members[set]))?;
        let planned = space.like_any(&products)?;
        covered.complete_for(&mut space, suite, planned)?;
        let gaps = covered
            .left_out(&mut space, &PlanScope { planned, relevant: question.products, each: question.each })?;
        plan.uncovered = gaps.iter().map(Gap::with_obstacle).collect();
        for (planned, own) in plan.products.iter_mut().zip(covered.by_product(&space, &products)?) {
            planned.coverage = Some((own.covered, own.total));
        }
        Ok(NewPlan {
            plan,
            suite,
            criteria: self.criteria,
            gaps,
            is_of_listed_products: scope.products().is_some(),
        })
    }

    fn sample(&self, scope: &Scope) -> Result<Vec<Product>> {
        let Some(strength) = self.strength else { return Ok(Vec::new()) };
        let sampling = Sampling::new(strength).when(scope.condition().clone()).seed(self.seed);
        self.model.features().sample(&sampling, &self.limits)
    }

    /// The plan in which each test runs or is reused on the products to which it applies.
    fn assigned<'m>(&self, products: &[Product], applies: impl Iterator<Item = &'m BitVec>) -> Result<Plan> {
        let mut basis = Basis::new(self.model, self.implementation, &self.sensitive, &self.limits)?;
        let skips = self.grounds != Grounds::None;
        if skips {
            basis.require_products(products, &self.limits)?;
        }
        let (mut planned, mut unrunnable) = (unplanned(products)?, Vec::new());
        let mut assigner = Assigner::new(&mut basis, products);
        for (test, applies) in self.suite.tests().iter().zip(applies) {
            self.limits.check()?;
            if applies.not_any() {
                unrunnable.push(test.id.clone());
            } else if skips && test.is_reusable() {
                assigner.assign(test, applies.clone(), &mut planned)?;
            } else {
                for at in applies.iter_ones() {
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
            unrunnable,
            uncovered: Vec::new(),
            allows_gaps: false,
            sources: Sources::default(),
            is_sealed: true,
        })
    }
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
