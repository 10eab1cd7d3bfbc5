//! A new plan as people read it.

use std::fmt;

use hashbrown::HashSet;

use super::{Plan, PlannedProduct};
use crate::Setting;
use crate::answer::section;
use crate::suite::answer::assumptions;
use crate::suite::{Criteria, Gap, Suite, Test};
use crate::text::{counted, grouped, listed, percent};

/// A plan that has just been made, with what its text needs to know.
#[derive(Clone, Debug)]
pub struct NewPlan<'a> {
    /// The plan.
    pub plan: Plan,
    pub(super) suite: &'a Suite,
    pub(super) criteria: Criteria,
    pub(super) gaps: Vec<Gap>,
    pub(super) is_of_listed_products: bool,
}

impl Plan {
    /// `Some(false)` if the plan has gaps that it does not allow, and else `None` if it has no test to run.
    /// In both cases no build can pass its gate.
    pub fn holds(&self) -> Option<bool> {
        if self.has_gaps() && !self.allows_gaps { Some(false) } else { (self.runs() > 0).then_some(true) }
    }
}

impl fmt::Display for NewPlan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plan = &self.plan;
        let (runs, saved) = (plan.runs(), plan.saved());
        write!(
            f,
            "Build {}, and make {}.",
            counted(plan.products.len(), "product"),
            counted(runs, "test run")
        )?;
        match &plan.hypothesis {
            Some(hypothesis) => {
                let share = (100 * saved).checked_div(runs + saved).unwrap_or(0);
                writeln!(
                    f,
                    "\nReuse saves {} of {} ({share}%).",
                    grouped(saved),
                    counted(runs + saved, "run")
                )?;
                f.write_str(&assumptions(hypothesis, &plan.unmodelled))?;
            }
            None => writeln!(f, " None is skipped without {}.", Setting::Reuse)?,
        }
        let ids = HashSet::<_>::from_iter(&plan.unrunnable);
        let unrunnable = Vec::from_iter(self.suite.tests().iter().filter(|test| ids.contains(&test.id)));
        let noun = self.criteria.noun();
        f.write_str(&section("Products", plan.products.iter().map(|planned| product_line(planned, noun))))?;
        f.write_str(&section(
            "Tests that no planned product can run",
            unrunnable.iter().copied().map(Test::outline),
        ))?;
        f.write_str(&section("Left uncovered", plan.uncovered.iter().cloned()))?;
        if plan.holds() == Some(false) {
            writeln!(
                f,
                "\nThe plan has gaps. Add products or tests, or accept the gaps with {}.",
                Setting::AllowGaps
            )?;
            // A suite that was derived for the listed products leaves neither of these.
            let is_for_others = unrunnable.iter().any(|test| test.has_derived_id())
                || self.gaps.iter().any(|gap| gap.reason.is_none());
            if self.is_of_listed_products && is_for_others {
                writeln!(f, "{} derives a suite for just the listed products.", Setting::TestsForProducts)?;
            }
        }
        Ok(())
    }
}

fn product_line(planned: &PlannedProduct, noun: &str) -> String {
    let (name, features) = (&planned.name, listed(planned.product.iter(), 12));
    let mut line = format!("{name} {{{features}}}: run {}", grouped(planned.run.len()));
    if !planned.reuse.is_empty() {
        line += &format!(", reuse {} from {}", grouped(planned.reuse.len()), listed(planned.relies_on(), 4));
    }
    if let Some((covered, total)) = planned.coverage {
        line += &format!(
            "; covers {} of {} ({}%)",
            grouped(covered),
            counted(total, noun),
            percent(covered, total)
        );
    }
    line
}
