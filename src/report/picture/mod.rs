//! Pictures as SVG files that need no script, no font file and no other program.

mod arrows;
mod component;
pub(super) mod counterexample;
pub(super) mod figure;
mod graph;
pub(super) mod label;
pub(super) mod legend;
pub(super) mod model;
mod neighbourhood;
mod node;
mod order;
pub(super) mod panel;
mod text;
mod tree;
pub(super) mod violation;

pub use model::View;

use std::fmt;

use crate::design::budget::Budget;
use crate::features::{Expr, Product, Scope};
use crate::model::Model;
use crate::refine::{
    Check, Compare, Comparison, Counterexample, FamilyVerdict, Hierarchy, Ordering, Semantics,
};
use crate::text::{counted, grouped, listed};
use crate::verify::Verification;
use crate::{Limits, Result};
use counterexample::Side;
use model::{Medium, Subject};
use panel::{Drawing, Panel};

/// Text may be this wide, however narrow its picture is.
const LEAST_ROOM: f64 = 640.0;
/// Components stand side by side up to this width.
const ROW_ROOM: f64 = 1300.0;
/// The counterexamples in one picture or page.
pub(super) const MOST_COUNTEREXAMPLES: usize = 20;

/// A picture. Its `Display` is an SVG file.
///
/// ```
/// use refam::report::{Picture, View};
///
/// let model = refam::formats::Reader::new().model("models/vending.fam")?;
/// let free = refam::features::Scope::all().when("Free".parse()?);
/// let picture = Picture::of_model(&model, &free, &View::default(), &Default::default())?;
/// assert!(picture.to_string().starts_with("<svg"));
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Picture {
    title: String,
    parts: Vec<Panel>,
    notes: Vec<String>,
}

impl Picture {
    /// A model as it was written, with the must, optional and prohibited transitions of the products in `scope`.
    ///
    /// # Errors
    /// If `view` names a state that the model lacks, or a limit is reached.
    pub fn of_model(model: &Model, scope: &Scope, view: &View, limits: &Limits) -> Result<Self> {
        let title = match (scope.products(), scope.condition()) {
            (Some(products), _) => {
                format!("{}, for {}", model.name(), listed(products.iter().map(Product::label), 6))
            }
            (None, Expr::True) => model.name().into(),
            (None, when) => format!("{}, for the products with {when}", model.name()),
        };
        let sheet = view.draw(&Subject::new(model, limits)?, scope, Medium::File, limits)?;
        let mut picture = Self::of(title, sheet.drawing(ROW_ROOM));
        if model.features().len() > 0 {
            picture.parts.push(Panel::row(legend::of_model(), 20.0));
        }
        Ok(picture)
    }

    /// The counterexamples of the `verdict` that `check` gave, each on both models.
    ///
    /// # Errors
    /// If a limit is reached.
    pub fn of_verdict(check: &Check, verdict: &FamilyVerdict) -> Result<Self> {
        let found = verdict.counterexamples.iter().take(MOST_COUNTEREXAMPLES);
        let draw = |found| counterexample::panel(found, Side::checked(found), &check.limits);
        let parts = found.map(draw).collect::<Result<_>>()?;
        Ok(Self { title: headline(&verdict.to_string()).into(), parts, notes: Vec::new() })
    }

    /// The verdict on each property, and each counterexample as a run on the model, with its loop.
    ///
    /// # Errors
    /// If a limit is reached.
    pub fn of_verification(verification: &Verification, limits: &Limits) -> Result<Self> {
        let verdicts =
            verification.properties.iter().map(|it| Panel::words("story", &it.to_string(), ROW_ROOM));
        let mut parts = vec![Panel::column(verdicts, 4.0)];
        for (verdict, violation) in violation::shown(verification) {
            parts.push(violation::panel(verdict, violation, limits)?);
        }
        Ok(Self { title: verification.summary(), parts, notes: Vec::new() })
    }

    /// The verdicts of the weakest relations that fail, or else that of the strongest.
    ///
    /// # Errors
    /// If a limit is reached.
    pub fn of_hierarchy(check: &Check, hierarchy: &Hierarchy) -> Result<Self> {
        let is_shown = |verdict: &&FamilyVerdict| match &hierarchy.weakest_failing[..] {
            [] => hierarchy.strongest.contains(&verdict.relation),
            failing => failing.contains(&verdict.relation),
        };
        let mut whole = Self { title: String::new(), parts: Vec::new(), notes: Vec::new() };
        for verdict in hierarchy.verdicts.iter().filter(is_shown) {
            let Self { title, parts, .. } = Self::of_verdict(check, verdict)?;
            whole.title += &format!("{title}\n");
            whole.parts.extend(parts);
        }
        Ok(whole)
    }

    /// The counterexamples of the `comparison` that `compare` gave, each on both configurations.
    ///
    /// # Errors
    /// If a limit is reached.
    pub fn of_comparison(compare: &Compare, comparison: &Comparison) -> Result<Self> {
        let Compare { configurations, semantics, limits, .. } = compare;
        let draw = |found: &Counterexample| {
            let graphs = match &found.grounds {
                Some(grounds) => grounds.graphs.clone(),
                None => [compare.state_graph()?, compare.state_graph()?],
            };
            let side = |at: usize, product: &Option<Product>| match product {
                Some(product) if *semantics == Semantics::Fm => {
                    Ok(Side::product(&graphs[at], product, product.to_string()))
                }
                _ => Side::configuration(&graphs[at], &configurations[at], *semantics, limits),
            };
            let sides = [side(0, &found.product)?, side(1, &found.counterpart)?];
            counterexample::panel(found, Some(sides), limits)
        };
        let parts = comparison.counterexamples.iter().map(draw).collect::<Result<_>>()?;
        Ok(Self { title: headline(&comparison.to_string()).into(), parts, notes: Vec::new() })
    }

    /// Which classes of products refine which. `name` says what to call the class at a position.
    ///
    /// # Errors
    /// If the layout fails.
    pub fn of_ordering(ordering: &Ordering, name: impl Fn(usize) -> String) -> Result<Self> {
        let count = ordering.classes.len();
        let noun = if count == 1 { "class" } else { "classes" };
        Ok(Self::of(
            format!("{} {noun} under {}", grouped(count), ordering.relation),
            order::draw(ordering, name)?,
        ))
    }

    /// The weighted use case trees, with each leaf's share of the tests.
    pub fn of_budget(budget: &Budget) -> Self {
        let stage = format!("at stage {} of {}", budget.stage, budget.last_stage);
        let title = match budget.tests {
            0 => format!("Weighted trees {stage}"),
            tests => {
                format!(
                    "{} {stage}, covering {:.1}% of the weight",
                    counted(tests, "test"),
                    100.0 * budget.coverage
                )
            }
        };
        Self::of(title, tree::draw(budget))
    }

    /// The same picture with small print below it.
    #[must_use]
    pub fn noting(mut self, note: &str) -> Self {
        self.notes.push(note.trim().into());
        self
    }

    fn of(title: String, drawing: Drawing) -> Self {
        Self { title, parts: vec![drawing.panel], notes: vec![drawing.note] }
    }
}

fn headline(answer: &str) -> &str {
    answer.lines().next().unwrap_or_default()
}

impl fmt::Display for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let room = self.parts.iter().map(|part| part.width).fold(LEAST_ROOM, f64::max);
        let notes = Panel::column(self.notes.iter().map(|note| Panel::words("note", note, room)), 4.0);
        let parts = [Panel::words("title", &self.title, room)].into_iter().chain(self.parts.iter().cloned());
        f.write_str(&Panel::column(parts.chain([notes]), 22.0).document(&self.title))
    }
}
