//! The suite, its plan and its results.

use maud::{Markup, PreEscaped, html};

use super::grid::{Grid, Standing, about, applies};
use super::html::{Section, Tone, answer, code, note, products, table, text};
use super::{Report, Results};
use crate::Setting;
use crate::features::{Expr, Product, Scope, Wording};
use crate::run::{Decision, Tally, Verdict};
use crate::suite::{Plan, Since, Suite};
use crate::text::{counted, grouped, listed};

impl Report<'_> {
    pub(super) fn grid(&self, decision: Option<&Decision>) -> Grid {
        let mut grid = Grid::new(self.suite, &self.wording_of_tests());
        match (decision, self.plan) {
            (Some(decision), _) => grid.add_results(&decision.matrix),
            (None, Some(plan)) => grid.add_plan(plan),
            (None, None) => {
                let (standing, why) = match self.results {
                    Some(Results { store, build, simulated }) => {
                        grid.add_results(&store.matrix(build, simulated));
                        (Standing::Known(Verdict::NotRun), "it applies, but this build has no result for it")
                    }
                    None => (Standing::ToRun, "it applies to this product"),
                };
                if let Some(suite) = self.suite {
                    grid.add_products(self.scope.products().unwrap_or_default());
                    grid.fill(suite, standing, why);
                }
            }
        }
        grid
    }

    /// The section on tests is about all products, whatever the scope is.
    fn wording_of_tests(&self) -> Wording {
        self.model.wording(&Scope::all(), &self.limits)
    }

    pub(super) fn testing_section(&self, grid: &Grid, decision: Option<&Decision>) -> Section {
        let mut section = match self.results {
            Some(results) => self.outcome(results, grid, decision),
            None => self.prospect(grid),
        };
        let unplanned = self.unplanned_products();
        if section.tone != Tone::Bad && (self.plan.is_some_and(Plan::has_gaps) || !unplanned.is_empty()) {
            section.tone = Tone::Doubtful;
        }
        let body = html! {
            (section.body)
            (note(&self.narrowing_of_tests(grid)))
            @if !unplanned.is_empty() {
                p.note { "The plan lacks these listed products, so it says nothing of them: " (listed(&unplanned, 24)) "." }
            }
            @if grid.has_products() { (PreEscaped(include_str!("matrix.html"))) }
            @if let Some(plan) = self.plan { (about_plan(plan, &self.model.wording(&self.scope, &self.limits))) }
        };
        Section { body, ..section }
    }

    /// What came of a build, and what the gate makes of it if there is a plan.
    fn outcome(&self, results: Results, grid: &Grid, decision: Option<&Decision>) -> Section {
        let Results { store, build, simulated } = results;
        let verdict = |standing| if let Standing::Known(verdict) = standing { Some(verdict) } else { None };
        let tally: Tally = grid.standings().filter_map(verdict).collect();
        let (tone, figure) = match decision.map_or(tally.holds(), Decision::holds) {
            Some(false) => (Tone::Bad, format!("{} failed", grouped(tally.failed))),
            None => (Tone::Doubtful, "No verdict".into()),
            Some(true) if decision.is_none() || simulated || self.reservation().is_some() => {
                (Tone::Neutral, "None failed".into())
            }
            Some(true) if self.plan.is_some_and(Plan::is_partial) => (Tone::Neutral, "Partial pass".into()),
            Some(true) => (Tone::Good, "May be released".into()),
        };
        let kind = if simulated { ", simulated" } else { "" };
        let summary = format!("{tally}{kind}, on {}", counted(grid.product_count(), "product"));
        let sentence = match decision {
            Some(decision) => self.advice(decision),
            None => format!(
                "These results are as recorded. Only with {} can the page say whether the build may be released.",
                Setting::Plan
            ),
        };
        let pairs = |heading, pairs: &[(&str, String)]| {
            table(
                heading,
                ["Test", "Product"],
                pairs.iter().map(|(test, product)| [code(test), text(product)]),
            )
        };
        let conflicts = store.conflicts(build, simulated);
        let body = html! {
            (answer(tone, &format!("Build {build}: {summary}.\n{sentence}")))
            @if let Some(Decision { accepted, set_aside, .. }) = decision {
                (pairs("Inconclusive, and accepted", accepted))
                (pairs("Failures that are set aside, as the model now allows what the system did", set_aside))
            }
            (table("Results that contradict each other", ["Conflict"], conflicts.iter().map(|it| [text(it)])))
        };
        section(tone, figure, summary, body)
    }

    /// Says whether the release may go ahead.
    pub(crate) fn advice(&self, decision: &Decision) -> String {
        match self.reservation().filter(|_| decision.holds() == Some(true)) {
            Some(reason) => {
                format!("The plan's tests are in order, but the release must not go ahead while {reason}.")
            }
            None => decision.to_string(),
        }
    }

    /// What else on the page speaks against a release. The gate knows only the plan and the results.
    fn reservation(&self) -> Option<&'static str> {
        if self.verdict.is_some_and(|(_, verdict)| !verdict.holds) {
            Some("the check of conformance fails")
        } else if self.verification.is_some_and(|verification| verification.holds == Some(false)) {
            Some("a property fails")
        } else if !self.unplanned_products().is_empty() {
            Some("the plan lacks listed products")
        } else {
            None
        }
    }

    /// What is to be run, on a page without results.
    fn prospect(&self, grid: &Grid) -> Section {
        let tests = counted(self.suite.map_or(0, |suite| suite.tests().len()), "test");
        if !grid.has_products() {
            let body = self.suite.map(|suite| list(suite, &self.wording_of_tests())).unwrap_or_default();
            return section(Tone::Neutral, tests, "with no plan or results".into(), body);
        }
        let count = |wanted| grid.standings().filter(|&standing| standing == wanted).count();
        let detail = format!("of {tests}; reuse saves {} more", grouped(count(Standing::ToReuse)));
        let body = note(&format!("Nothing here has been run: {} adds what was.", Setting::Results));
        section(Tone::Neutral, counted(count(Standing::ToRun), "run"), detail, body)
    }

    /// Says so if the section has more than the products of the page.
    fn narrowing_of_tests(&self, grid: &Grid) -> String {
        if self.scope.products().is_none() && *self.scope.condition() == Expr::True {
            String::new()
        } else if self.plan.is_some() {
            format!(
                "This section is not narrowed by {} or {}: it is about the whole plan.",
                Setting::Where,
                Setting::Products
            )
        } else if self.results.is_some() {
            format!(
                "This section is not narrowed by {} or {}: it has every result of the build.",
                Setting::Where,
                Setting::Products
            )
        } else if grid.has_products() {
            String::new()
        } else {
            format!("This section is not narrowed by {}: it has the whole suite.", Setting::Where)
        }
    }

    /// The listed products that the plan lacks.
    fn unplanned_products(&self) -> Vec<String> {
        let Some(plan) = self.plan else { return Vec::new() };
        let listed = self.scope.products().unwrap_or_default().iter();
        listed.filter(|product| plan.find(product).is_err()).map(Product::label).collect()
    }
}

fn section(tone: Tone, figure: String, detail: String, body: Markup) -> Section {
    Section { id: "tests", title: "Tests", tone, figure, detail, body }
}

fn list(suite: &Suite, wording: &Wording) -> Markup {
    let rows = suite
        .tests()
        .iter()
        .map(|test| [code(&test.id), text(about(test)), products(wording, &applies(test))]);
    html! {
        (table("The suite", ["Test", "What it does", "Applies to"], rows))
        (note(&format!("{}, {} or {} adds the matrix of tests by products.", Setting::Products, Setting::Plan, Setting::Results)))
    }
}

fn about_change(since: &Since, wording: &Wording) -> Markup {
    let obsolete = since
        .obsolete
        .iter()
        .map(|test| [code(&test.id), test.when.as_deref().map_or_else(|| text("everywhere"), code)]);
    html! {
        p.note {
            "The plan is partial: it has just the runs that a change of the model makes necessary."
            @if let Some(products) = since.no_build.in_words(wording) { " No build is needed for " (products) "." }
            @if let Some(products) = since.untested.in_words(wording) { " No test meets the change in " (products) "." }
        }
        (table("Obsolete tests", ["Test", "Where"], obsolete))
    }
}

fn about_plan(plan: &Plan, wording: &Wording) -> Markup {
    html! {
        @if let Some(since) = &plan.since { (about_change(since, wording)) }
        @if let Some(steps) = plan.walk_steps {
            p.note { "The plan demands a random walk of " (counted(steps, "step")) " on each product that is built." }
        }
        @if let Some(hypothesis) = &plan.hypothesis {
            p.note {
                "Reuse rests on a hypothesis. " (hypothesis)
                @if !plan.unmodelled.is_empty() {
                    " The products differ in " (listed(plan.unmodelled.iter(), 24)) ", which no guard names."
                }
            }
        }
        (table("Tests that no planned product can run", ["Test"], plan.unrunnable.iter().map(|id| [code(id)])))
        (table("Left uncovered by the plan", ["Item"], plan.uncovered.iter().map(|item| [code(item)])))
    }
}
