//! A test plan in Markdown, in the package structure of its requirements.

use super::{STEP, Trace, combination, condition, container, ending, figure, step_rows, title, traces};
use crate::design::scenarios::{Scenario, Scenarios, Variable, variables};
use crate::formats::syntax::table::{markdown, markdown_text};

struct Page(String);

impl Page {
    fn heading(&mut self, level: usize, text: &str) {
        self.0 += &format!("{} {}\n\n", "#".repeat(level.min(6)), markdown_text(text));
    }

    /// A list of those `facts` that have a value.
    fn facts<const N: usize>(&mut self, facts: [(&str, String); N]) {
        let before = self.0.len();
        for (name, value) in facts.into_iter().filter(|(_, value)| !value.is_empty()) {
            self.0 += &format!("- {name}: {}\n", markdown_text(&value));
        }
        if self.0.len() > before {
            self.0.push('\n');
        }
    }

    fn table<const N: usize>(&mut self, head: [&str; N], rows: impl Iterator<Item = [String; N]>) {
        self.0 += &markdown([head.map(String::from)].into_iter().chain(rows));
        self.0.push('\n');
    }
}

pub(super) fn write(scenarios: &Scenarios) -> String {
    let (mut page, traces, mut around) = (Page(String::new()), traces(scenarios), &[][..]);
    page.heading(1, &format!("Test plan for {}", scenarios.requirements.name));
    page.0 += &format!("{}.\n\n", scenarios.summary());
    if scenarios.is_ranked {
        page.heading(2, "Ranking");
        let rows = scenarios.cases().iter().zip(1..).map(|(case, rank): (_, usize)| {
            [rank.to_string(), case.id().into(), title(case.requirement), case.name(), figure(case.risk())]
        });
        page.table(["rank", "test case", "requirement", "name", "risk"], rows);
    }
    for Trace { requirement, own, .. } in traces.iter().filter(|trace| !trace.own.is_empty()) {
        let (heading, variables) = (&requirement.heading, variables(&requirement.activity));
        let shared = heading.package.iter().zip(around).take_while(|(new, old)| new == old).count();
        heading
            .package
            .iter()
            .enumerate()
            .skip(shared)
            .for_each(|(depth, name)| page.heading(depth + 2, name));
        around = &heading.package;
        page.heading(around.len() + 2, &title(requirement));
        page.facts([
            ("Description", heading.description.join(" ")),
            ("Source", heading.location.to_string()),
        ]);
        if !variables.is_empty() {
            let rows =
                variables.iter().map(|variable| [variable.name.clone(), variable.partitions.join("; ")]);
            page.table(["operational variable", "partitions"], rows);
        }
        own.iter().for_each(|case| test_case(&mut page, scenarios, case, &variables));
    }
    page.heading(2, "Traceability matrix");
    let ids = |cases: &[&Scenario]| cases.iter().map(|case| case.id()).collect::<Vec<_>>().join(", ");
    let rows = traces.iter().map(|Trace { requirement, own, including }| {
        let own = if own.is_empty() { "none".into() } else { ids(own) };
        [requirement.heading.package.join(" / "), title(requirement), own, ids(including)]
    });
    page.table(["subsystem", "requirement", "test cases", "also tested within"], rows);
    page.0.pop();
    page.0
}

fn test_case(page: &mut Page, scenarios: &Scenarios, case: &Scenario, variables: &[Variable]) {
    let heading = &case.requirement.heading;
    page.heading(heading.package.len() + 3, &format!("{}: {}", case.id(), case.name()));
    let risk = (case.cost() > 0.0).then(|| {
        format!(
            "{} (probability {}, cost {})",
            figure(case.risk()),
            figure(case.probability()),
            figure(case.cost())
        )
    });
    page.facts([
        ("Requirements", case.traced().join(", ")),
        ("Actors", case.actors().join(", ")),
        ("Priority", heading.priority.clone().unwrap_or_default()),
        ("Products", condition(case).unwrap_or_default()),
        ("Risk", risk.unwrap_or_default()),
        ("Combination", combination(case, variables)),
        ("Contained in", container(scenarios, case).unwrap_or_default().into()),
        ("Preconditions", heading.preconditions.join("; ")),
        ("Trigger", heading.trigger.join("; ")),
        ("Outcome", ending(case).unwrap_or_default().into()),
        ("Postconditions", case.postconditions().join("; ")),
    ]);
    page.table(STEP, step_rows(case));
}
