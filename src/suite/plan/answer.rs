//! A new plan as people read it.

use std::fmt;

use hashbrown::{HashMap, HashSet};

use super::{Obsolete, Plan, PlannedProduct, Since, SomeProducts};
use crate::answer::section;
use crate::features::{Readable, Wording};
use crate::suite::answer::assumptions;
use crate::suite::{Criteria, Gap, Score, Suite, Test};
use crate::text::{counted, grouped, listed, percent};
use crate::{Setting, Warning};

/// A plan that has just been made, with what its text needs to know.
#[derive(Clone, Debug)]
pub struct NewPlan<'a> {
    /// The plan.
    pub plan: Plan,
    /// How many faults its runs kill, if that was [asked for](super::Planner::with_score) and is known.
    pub score: Option<Score>,
    pub(super) wants_score: bool,
    pub(super) suite: &'a Suite,
    pub(super) criteria: Criteria,
    pub(super) gaps: Vec<Gap>,
    pub(super) is_of_listed_products: bool,
    pub(super) wording: Wording,
}

impl Plan {
    /// `Some(false)` if the plan has gaps that it does not allow, and else `None` if it has nothing to run.
    /// In both cases no build can pass its gate. But a change may well make no run necessary.
    pub fn holds(&self) -> Option<bool> {
        if self.has_gaps() && !self.allows_gaps {
            return Some(false);
        }
        (self.runs() > 0 || self.walk_steps.is_some() || self.is_partial()).then_some(true)
    }
}

impl fmt::Display for NewPlan<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let plan = &self.plan;
        let (runs, saved) = (plan.runs(), plan.saved());
        let built = Vec::from_iter(plan.products.iter().filter(|planned| plan.needs_build(planned)));
        write!(f, "Build {}, and make {}.", counted(built.len(), "product"), counted(runs, "test run"))?;
        match &plan.hypothesis {
            _ if built.is_empty() => writeln!(f)?,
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
        if let Some(steps) = plan.walk_steps {
            writeln!(
                f,
                "Each product that is built also takes a random walk of {}.",
                counted(steps, "step")
            )?;
        }
        let ids = HashSet::<_>::from_iter(&plan.unrunnable);
        let unrunnable = Vec::from_iter(self.suite.tests().iter().filter(|test| ids.contains(&test.id)));
        let noun = self.criteria.noun();
        f.write_str(&section("Products", built.iter().map(|planned| product_line(planned, noun))))?;
        if self.wants_score {
            write!(f, "\n{}", Score::line(self.score.as_ref()))?;
            if self.score.is_some() && saved > 0 {
                writeln!(
                    f,
                    "Reused results do not count there: they rest on the hypothesis, which a fault may break."
                )?;
            }
        }
        if let Some(since) = &plan.since {
            f.write_str(&self.change(since))?;
        }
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
        if plan.is_partial() {
            writeln!(
                f,
                "\nThe plan is partial: it has just the runs that the change of the model makes necessary.\n\
                 The gate takes it only with {}.",
                Setting::Partial
            )?;
        }
        Ok(())
    }
}

/// A plan keeps its conditions as text.
fn readable(when: &str, wording: &Wording) -> Option<Readable> {
    when.parse().ok().map(|when| wording.of(&when))
}

impl SomeProducts {
    /// Nothing if there are none.
    pub(crate) fn in_words(&self, wording: &Wording) -> Option<String> {
        match self.when.as_deref() {
            Some("false") => None,
            Some("true") => Some("all products".into()),
            Some(when) => Some(readable(when, wording)?.products()),
            None => (!self.names.is_empty()).then(|| listed(&self.names, 24)),
        }
    }
}

impl NewPlan<'_> {
    /// Says so if a partial plan leaves out products whose model may have changed.
    pub fn warning(&self) -> Option<Warning> {
        let untested = self.plan.since.as_ref()?.untested.in_words(&self.wording)?;
        Some(Warning::new(format!(
            "no test meets the change of the model in {untested}; add tests, or walks with {}",
            Setting::PlanRandom
        )))
    }

    /// The products that a partial plan leaves out, and the obsolete tests.
    fn change(&self, since: &Since) -> String {
        let tests = HashMap::<_, _>::from_iter(self.suite.tests().iter().map(|test| (&test.id, test)));
        let obsolete = since.obsolete.iter().map(|Obsolete { id, when }| {
            let test = tests.get(id).map_or_else(|| id.to_string(), |test| test.outline());
            match when.as_ref().and_then(|when| readable(when, &self.wording)) {
                None | Some(Readable::All) => format!("{test}  everywhere"),
                Some(products) => test + &products.clause(),
            }
        });
        section("No build is needed for", since.no_build.in_words(&self.wording).into_iter())
            + &section("Obsolete tests", obsolete)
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
