//! Coverage. A test covers an item in a product if it applies there, and some run along its trace
//! has the item.

pub(super) mod answer;
pub(super) mod bounds;
pub(super) mod covered;
mod criteria;
mod estimate;
mod gap;
pub(super) mod hits;
pub(super) mod items;
pub(super) mod pacing;
mod paths;
mod search;
pub(super) mod survey;
mod symbolic;

pub use criteria::{Cover, Criteria, Refusals};
pub use gap::{Gap, Obstacle};

use super::{RequirementCoverage, Suite};
use crate::features::{Product, Scope, Space, Wording};
use crate::model::Model;
use crate::{Limits, Result};
use covered::Covered;
use survey::{Question, Survey};

/// What a suite covers, and misses.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// How many items are covered.
    pub covered: usize,
    /// How many items some test could cover, or might if more of the model were explored.
    pub total: usize,
    /// The rest of those.
    pub missing: Vec<Gap>,
    /// The items that no test can cover, which the total leaves out.
    pub uncoverable: Vec<Gap>,
    /// The same count for each product, if they are listed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub products: Vec<ProductCoverage>,
    /// Each requirement that the model or the suite names, with its tests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requirements: Vec<RequirementCoverage>,
    #[serde(skip)]
    criteria: Criteria,
    /// See [`Criteria::extent`].
    #[serde(skip)]
    extent: &'static str,
    #[serde(skip)]
    wording: Wording,
}

/// What a suite covers in one product.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct ProductCoverage {
    /// The product's name in its list.
    pub name: Option<String>,
    /// The product.
    pub product: Product,
    /// How many items are covered in it.
    pub covered: usize,
    /// How many items it can reach, or might if more of the model were explored.
    pub total: usize,
}

impl Suite {
    /// What the suite covers of `model`, in the products of `scope`.
    ///
    /// ```
    /// use refam::features::Scope;
    /// use refam::suite::{Cover, Criteria, Ending, Refusals, Step, Suite, Test};
    ///
    /// let text = "features Tea \n initial s \n s -> s : tea [Tea] \n s -> s : water";
    /// let model = refam::formats::Reader::new().parse("drinks.fam", text)?;
    /// let suite = Suite::new([Test::new([Step::new("water")], Ending::Open)])?;
    /// let criteria = Criteria::new(Cover::Transitions, Refusals::None);
    /// let coverage = suite.coverage(&model, &Scope::all(), &criteria, &Default::default())?;
    /// assert_eq!(coverage.missing[0].to_string(), "drinks.fam:3: s -> s : tea [Tea]");
    /// # Ok::<(), refam::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a test names something that `model` lacks, or a limit is reached.
    pub fn coverage(
        &self,
        model: &Model,
        scope: &Scope,
        criteria: &Criteria,
        limits: &Limits,
    ) -> Result<Coverage> {
        let _phase = limits.phase("measuring coverage");
        self.check_names(&[model])?;
        let named = model.conditions().iter().chain(self.restrictions());
        let mut space = Space::new(model.features(), scope, named, limits)?;
        let question = Question::new(criteria, scope, &space);
        let survey = Survey::new(model, &mut space, &question, self.tests(), limits)?;
        let covered = Covered::new(survey, &mut space, self)?;
        let (total, missing) = (covered.total(), covered.missing(&mut space, question.each)?);
        let mut uncoverable = covered.survey.uncoverable(&mut space)?;
        uncoverable.retain(|gap| gap.reason != Some(Obstacle::NotReached));
        Ok(Coverage {
            covered: total - missing.len(),
            total,
            missing,
            uncoverable,
            products: covered.by_product(&space, scope.products().unwrap_or_default())?,
            requirements: self.requirement_coverage(model, scope, question.each, limits)?,
            criteria: *criteria,
            extent: criteria.extent(model, scope),
            wording: model.wording(scope, limits),
        })
    }
}
