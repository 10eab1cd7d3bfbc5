//! A plan's test procedures as Markdown, CSV and XML.

use hashbrown::HashMap;

use crate::Result;
use crate::design::budget::{Budget, CategoryKind, Chosen, Exchange, Leaf, Procedure, TestCase};
use crate::features::Expr;
use crate::formats::syntax::table::{self, markdown_text};
use crate::formats::syntax::xml::escaped;
use crate::text::counted;

fn number(case: &TestCase) -> String {
    case.subcase.map_or(case.sequence.to_string(), |subcase| format!("{}.{subcase}", case.sequence))
}

fn exchange(Exchange { from, to, message, reply, .. }: &Exchange) -> String {
    let [from, to] = [from, to].map(|end| end.as_deref().unwrap_or("outside"));
    format!("{from} → {to}: {message}{}", if *reply { " (reply)" } else { "" })
}

fn when(condition: &Expr) -> String {
    if *condition == Expr::True { String::new() } else { condition.to_string() }
}

impl Budget {
    /// The plan with its procedures, in Markdown.
    pub fn markdown(&self) -> String {
        let mut text = format!(
            "# Test suite\n\n{} at integration stage {} of {}, with a functional coverage of {:.1}%.\n\n",
            counted(self.tests, "test"),
            self.stage,
            self.last_stage,
            self.coverage * 100.0
        );
        let row = |leaf: &Leaf| {
            [
                leaf.title(),
                leaf.element.kind.name().into(),
                format!("{:.4}", leaf.weight),
                leaf.share.to_string(),
            ]
        };
        text += &table::markdown(
            [["leaf", "kind", "weight", "tests"].map(String::from)]
                .into_iter()
                .chain(self.leaves.iter().map(row)),
        );
        for leaf in self.leaves.iter().filter(|leaf| leaf.share > 0) {
            text += &format!("\n## {}\n", markdown_text(&leaf.title()));
            if leaf.when != Expr::True {
                text += &format!("\nProducts: {}\n", markdown_text(&when(&leaf.when)));
            }
            for (products, variant) in &leaf.variants {
                let products =
                    if *products == Expr::True { String::new() } else { format!(" for {products}") };
                text += &format!("\nVariant{}: {}\n", markdown_text(&products), markdown_text(variant));
            }
            for case in leaf.cases.iter().filter(|case| !case.procedures.is_empty()) {
                text += &markdown_case(case);
            }
            let left = leaf.share - leaf.procedures().count();
            if left > 0 {
                let cause = if leaf.capacity.is_some() {
                    "every combination of choices is used"
                } else {
                    "it has no diagram in this stage"
                };
                text += &format!("\nLeft to design: {}, as {cause}.\n", counted(left, "test"));
            }
        }
        text
    }

    /// The procedures as CSV.
    pub fn csv(&self) -> String {
        let headings = [
            "test",
            "parent",
            "leaf",
            "weight",
            "tests",
            "case",
            "products",
            "conditions",
            "messages",
            "choices",
            "marking",
        ];
        let mut rows = vec![headings.map(String::from).to_vec()];
        for leaf in &self.leaves {
            let start = |test: String, tests: usize| {
                vec![
                    test,
                    leaf.parent.clone().unwrap_or_default(),
                    leaf.element.name.clone(),
                    format!("{:.6}", leaf.weight),
                    tests.to_string(),
                ]
            };
            for (case, procedure) in leaf.procedures() {
                let messages: Vec<_> = case.messages.iter().map(exchange).collect();
                let choices: Vec<_> = procedure
                    .choices
                    .iter()
                    .map(|chosen| format!("{} = {}", chosen.category, chosen.choice))
                    .collect();
                let rest = [
                    number(case),
                    when(&procedure.when),
                    case.conditions.join("; "),
                    messages.join("; "),
                    choices.join("; "),
                    procedure.marking.unwrap_or_default().into(),
                ];
                rows.push([start(procedure.number.to_string(), 1), rest.into()].concat());
            }
            let left = leaf.share - leaf.procedures().count();
            if left > 0 {
                let mut row = [start(String::new(), left), vec![String::new(), when(&leaf.when)]].concat();
                row.resize(headings.len(), String::new());
                rows.push(row);
            }
        }
        table::csv(rows)
    }

    /// The plan with its procedures, in XML.
    ///
    /// # Errors
    /// If a text has a control character, which XML cannot hold.
    pub fn xml(&self) -> Result<String> {
        let mut text = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testSuite format=\"1\" stage=\"{}\" tests=\"{}\" coverage=\"{:.6}\">\n",
            self.stage, self.tests, self.coverage
        );
        for leaf in &self.leaves {
            let attributes = [
                ("name", &*leaf.element.name),
                ("kind", leaf.element.kind.name()),
                ("parent", leaf.parent.as_deref().unwrap_or_default()),
                ("weight", &format!("{:.6}", leaf.weight)),
                ("share", &leaf.share.to_string()),
                ("when", &when(&leaf.when)),
            ];
            text += &tag(1, "leaf", &attributes, ">")?;
            for (products, variant) in &leaf.variants {
                text += &tag(2, "variant", &[("when", &when(products)), ("text", variant)], "/>")?;
            }
            for case in leaf.cases.iter().filter(|case| !case.procedures.is_empty()) {
                text += &xml_case(case)?;
            }
            text += "  </leaf>\n";
        }
        Ok(text + "</testSuite>\n")
    }
}

fn markdown_case(case: &TestCase) -> String {
    let mut text = format!("\n### Test case {}\n\n", number(case));
    if !case.conditions.is_empty() {
        text += &format!("Conditions: {}\n\n", markdown_text(&case.conditions.join("; ")));
    }
    for (at, message) in case.messages.iter().enumerate() {
        text += &format!("{}. {}\n", at + 1, markdown_text(&exchange(message)));
    }
    let (mut categories, mut columns) = (Vec::new(), HashMap::new());
    for Chosen { category, .. } in case.procedures.iter().flat_map(|procedure| &procedure.choices) {
        categories.extend(columns.try_insert(category, categories.len()).is_ok().then_some(category));
    }
    let varies = case.procedures.iter().any(|procedure| procedure.when != Expr::True);
    let heading = ["test"]
        .into_iter()
        .chain(varies.then_some("products"))
        .chain(categories.iter().map(|name| &***name));
    let row = |procedure: &Procedure| {
        let marking = procedure.marking.map(|marking| format!(" ({marking})")).unwrap_or_default();
        let mut cells = vec!["any"; categories.len()];
        procedure.choices.iter().for_each(|chosen| cells[columns[&chosen.category]] = &chosen.choice);
        let start = [format!("{}{marking}", procedure.number)]
            .into_iter()
            .chain(varies.then(|| when(&procedure.when)));
        start.chain(cells.into_iter().map(String::from)).collect::<Vec<_>>()
    };
    let rows = [heading.map(String::from).collect()].into_iter().chain(case.procedures.iter().map(row));
    text + "\n" + &table::markdown(rows)
}

/// A start tag with the attributes that are not empty. `end` is `>` or `/>`.
fn tag(depth: usize, name: &str, attributes: &[(&str, &str)], end: &str) -> Result<String> {
    let mut text = format!("{}<{name}", "  ".repeat(depth));
    for (key, value) in attributes.iter().filter(|(_, value)| !value.is_empty()) {
        text += &format!(" {key}=\"{}\"", escaped(value)?);
    }
    Ok(text + end + "\n")
}

fn xml_case(case: &TestCase) -> Result<String> {
    let mut text = tag(
        2,
        "testCase",
        &[("id", &number(case)), ("unit", case.unit.as_deref().unwrap_or_default())],
        ">",
    )?;
    for condition in &case.conditions {
        text += &tag(3, "condition", &[("text", condition)], "/>")?;
    }
    for Exchange { from, to, message, reply, .. } in &case.messages {
        let [from, to] = [from, to].map(|end| end.as_deref().unwrap_or_default());
        text += &tag(
            3,
            if *reply { "reply" } else { "message" },
            &[("from", from), ("to", to), ("label", message)],
            "/>",
        )?;
    }
    for procedure in &case.procedures {
        let attributes = [
            ("number", &*procedure.number.to_string()),
            ("when", &when(&procedure.when)),
            ("marking", procedure.marking.unwrap_or_default()),
        ];
        text += &tag(3, "procedure", &attributes, ">")?;
        for Chosen { category, kind, choice } in &procedure.choices {
            let name = if *kind == CategoryKind::Setting { "setting" } else { "interaction" };
            text += &tag(4, name, &[("category", category), ("choice", choice)], "/>")?;
        }
        text += "      </procedure>\n";
    }
    Ok(text + "    </testCase>\n")
}
