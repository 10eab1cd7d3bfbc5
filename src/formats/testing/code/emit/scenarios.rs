//! Compiled tests as Gherkin scenarios, in the few sentences that `docs/emit.md` lists.

use super::{Emitter, needs, title};
use crate::features::Expr;
use crate::formats::testing::code::gherkin::{Feature, Keyword};
use crate::suite::compile::{CompiledTest, Operation, Statement};
use crate::text::quote;

impl Emitter<'_> {
    pub(super) fn scenarios(&self, tests: &[CompiledTest]) -> String {
        let mut feature = Feature::new(&self.name, &self.about());
        let conjuncts = self.required_of_product(tests);
        let required = (!conjuncts.is_empty()).then(|| quoted(&Expr::all(conjuncts.into_iter().cloned())));
        for compiled in tests {
            let (test, skip) = (compiled.test, self.reason_to_skip(compiled));
            let tags = test.tags.iter().chain(&test.requirements).map(String::as_str);
            feature.scenario(
                &title(test),
                [&*test.id].into_iter().chain(tags).chain(skip.as_ref().map(|_| "skip")),
            );
            if let Some(reason) = &skip {
                feature.comment(reason);
            }
            if let Some(required) = &required {
                feature.step(Keyword::Given, &format!("the product must satisfy {required}"));
            }
            if compiled.when != Expr::True {
                feature.step(Keyword::Given, &format!("a product where {}", quoted(&needs(compiled))));
            }
            feature.step(Keyword::Given, "the system is reset");
            for (keyword, sentence) in compiled.statements.iter().filter_map(sentence) {
                feature.step(keyword, &sentence);
            }
        }
        feature.finish()
    }
}

fn quoted(condition: &Expr) -> String {
    quote(&condition.to_string())
}

fn sentence(Statement { operation, points, names, when }: &Statement) -> Option<(Keyword, String)> {
    let separator = if *operation == Operation::IsIn { " or " } else { ", " };
    let names = Vec::from_iter(names.iter().map(|name| quote(name))).join(separator);
    let when = when.as_ref().map(quoted).unwrap_or_default();
    Some(match operation {
        // It serves only another attempt, which is up to the runner of the scenarios.
        Operation::MayMiss => return None,
        Operation::Leads => (
            Keyword::Given,
            format!("at point {}, {names} leads to point {} where {when}", points[0], points[1]),
        ),
        Operation::AllowAt => {
            (Keyword::Given, format!("at point {}, the model also allows {names} where {when}", points[0]))
        }
        Operation::SaysInAnyOrder => (Keyword::Then, format!("its responses are {names} in such an order")),
        Operation::Allow => (Keyword::Given, format!("the model also allows {names} where {when}")),
        Operation::Want => (Keyword::Given, format!("the test wants {names} where {when}")),
        Operation::MayEnable => (Keyword::Given, format!("another ready set has {names} where {when}")),
        Operation::MayRest => (Keyword::Given, format!("the model also allows that ready set where {when}")),
        Operation::Takes => (Keyword::When, format!("it is given {names}")),
        Operation::Ignores => {
            (Keyword::When, format!("it is given {names}, which it may take only where {when}"))
        }
        Operation::Accepts => (Keyword::Then, format!("it accepts {names}")),
        Operation::Refuses => (Keyword::Then, format!("it refuses {names}")),
        Operation::Says => (Keyword::Then, format!("its response is {names}")),
        Operation::Responds => (Keyword::Then, "its response is a wanted one".into()),
        Operation::IsReady if names.is_empty() => (Keyword::Then, "it is ready for nothing".into()),
        Operation::IsReady => (Keyword::Then, format!("it is ready for just {names}")),
        Operation::IsIn => (Keyword::Then, format!("it is in {names}")),
    })
}
