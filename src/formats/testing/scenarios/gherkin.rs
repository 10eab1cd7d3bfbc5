//! Scenarios as a Gherkin feature: an action is a `When`, and a verification a `Then`.

use super::{condition, container, title};
use crate::design::scenarios::Scenarios;
use crate::formats::testing::code::gherkin::{Feature, Keyword};

pub(super) fn write(scenarios: &Scenarios) -> String {
    let only = <&[_; 1]>::try_from(&scenarios.requirements.all[..]).ok().map(|[only]| title(only));
    let mut feature =
        Feature::new(only.as_ref().unwrap_or(&scenarios.requirements.name), &scenarios.summary());
    for case in scenarios.cases() {
        let heading = &case.requirement.heading;
        let mut tags = vec![case.id().to_owned()];
        tags.extend(case.traced().iter().map(|key| format!("requirement:{key}")));
        tags.extend(
            (!heading.package.is_empty()).then(|| format!("subsystem:{}", heading.package.join("/"))),
        );
        tags.extend(heading.priority.iter().map(|priority| format!("priority:{priority}")));
        tags.extend(container(scenarios, case).map(|id| format!("contained-in:{id}")));
        let name = if only.is_some() { case.name() } else { format!("{}: {}", heading.name, case.name()) };
        feature.scenario(&name, tags);
        condition(case)
            .iter()
            .for_each(|when| feature.step(Keyword::Given, &format!("a product with {when}")));
        heading.preconditions.iter().for_each(|text| feature.step(Keyword::Given, text));
        heading.trigger.iter().for_each(|text| feature.step(Keyword::When, text));
        for entry in case.entries() {
            feature.step(
                if entry.kind() == "verification" { Keyword::Then } else { Keyword::When },
                &entry.sentence(),
            );
        }
        case.postconditions().iter().for_each(|text| feature.step(Keyword::Then, text));
    }
    feature.finish()
}
