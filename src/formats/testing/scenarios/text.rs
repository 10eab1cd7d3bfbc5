//! Scenarios for the terminal.

use super::{condition, container, ending, figure, title};
use crate::design::scenarios::Scenarios;

pub(super) fn write(scenarios: &Scenarios) -> String {
    let (mut text, mut last) = (String::new(), None);
    let has_risk = scenarios.is_ranked || scenarios.cases().iter().any(|case| case.cost() > 0.0);
    for (case, number) in scenarios.cases().iter().zip(1..) {
        let (heading, mut lines) = (&case.requirement.heading, Vec::new());
        if last.replace(case.requirement.number) != Some(case.requirement.number) {
            let path: Vec<_> = heading.package.iter().cloned().chain([title(case.requirement)]).collect();
            let priority = heading.priority.as_ref().map(|priority| format!(" (priority {priority})"));
            lines.push(path.join(" / ") + &priority.unwrap_or_default());
            lines.extend(heading.preconditions.iter().map(|text| format!("  given    {text}")));
            lines.extend(heading.trigger.iter().map(|text| format!("  trigger  {text}")));
            lines.push(String::new());
        }
        let mut facts = vec![case.id().to_owned()];
        facts.extend(has_risk.then(|| {
            format!("risk {} = {} x {}", figure(case.risk()), figure(case.probability()), figure(case.cost()))
        }));
        facts.extend(condition(case).map(|when| format!("when {when}")));
        facts.extend(container(scenarios, case).map(|id| format!("contained in {id}")));
        lines.push(format!("{number}. {}  [{}]", case.name(), facts.join(", ")));
        for entry in case.entries() {
            let verb = match entry.kind() {
                "action" => "do",
                "branch" => "if",
                _ => "check",
            };
            lines.push(format!("   {verb:<6}{}", entry.sentence()));
        }
        lines.extend(ending(case).map(|ending| format!("   {ending}")));
        lines.extend(case.postconditions().iter().map(|text| format!("   after {text}")));
        text.extend([&lines.join("\n"), "\n\n"]);
    }
    text + &scenarios.summary() + "\n"
}
