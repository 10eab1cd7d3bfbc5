//! The requirements that tests inherit, and those that they leave untested.

use std::collections::BTreeSet;

use proptest::prelude::*;
use refam::Limits;
use refam::features::Scope;
use refam::formats::Reader;
use refam::run::Store;
use refam::suite::{Cover, Criteria, Refusals, Traceability};

use super::naive::{Item, Lts};
use super::{Family, dice, some_edges, suite};
use crate::network::network;
use crate::random::{FEATURES, constraint, limits, products, seeded};

/// The id of the transition on a line, if it has one. Several lines share each.
fn id_on(line: usize) -> Option<String> {
    (!line.is_multiple_of(4)).then(|| format!("R{}", line % 3))
}

/// Flat and composed models, with an id on most transitions.
fn marked_family() -> impl Strategy<Value = Family> {
    let flat = (some_edges(), constraint()).prop_map(|(edges, constraint)| {
        let lines =
            edges.iter().map(|(from, action, to, guard)| format!("s{from} -> s{to} : {action} [{guard}]\n"));
        let head = format!("features {}\nconstraint {constraint}\ninitial s0\n", FEATURES.join(", "));
        (head + &String::from_iter(lines), constraint)
    });
    let composed = network(false).prop_map(|network| (network.text(), network.constraint));
    // A test that ends before a reply has its id without covering it, which the naive coverage cannot say.
    let composed = composed.prop_filter("has a reply", |(text, _)| !text.contains(" / "));
    let family = prop_oneof![2 => flat, 1 => composed].prop_map(|(text, constraint)| {
        let marked = text.lines().zip(1..).map(|(line, number)| {
            match id_on(number).filter(|_| line.contains(" -> ")) {
                Some(id) => {
                    let (label, rest) = line.split_once(" [").unwrap();
                    format!("{label} @{id} [{rest}\n")
                }
                None => format!("{line}\n"),
            }
        });
        let model = Reader::new().parse("random.fam", &String::from_iter(marked)).unwrap();
        Family { model, products: products(&constraint), network: None }
    });
    family.prop_filter("too large to enumerate", |family| family.graph().transitions().len() < 80)
}

/// The lines of those of `items` that have an id.
fn marked_lines(lts: &Lts, items: &BTreeSet<Item>) -> BTreeSet<usize> {
    let origins = lts.graph.transitions().flat_map(|step| lts.graph.origins(step.id));
    let own = origins.filter(|origin| items.contains(&(origin.index(), None)));
    own.filter_map(|origin| lts.graph.location(origin).line()).filter(|&line| id_on(line).is_some()).collect()
}

/// The line in a text such as `random.fam:7: s0 -> s1 : a`.
fn line_of(item: &str) -> usize {
    item.split(':').nth(1).unwrap().parse().unwrap()
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn each_product_has_the_ids_and_the_gaps_of_its_own_runs(family in marked_family(), dice in dice(), limits in limits()) {
        let suite = suite(&family, &dice).bind(&family.model, &limits).unwrap();
        let traceability = Traceability::new(&family.model, &suite, &limits).unwrap();
        let file = tempfile::NamedTempFile::new().unwrap();
        let matrix = Store::open(&file).unwrap().requirements(&traceability, "b", false, &family.products).unwrap();
        let criteria = Criteria::new(Cover::Transitions, Refusals::None).each_product(true);
        let coverage = suite.coverage(&family.model, &Scope::all(), &criteria, &Limits::default()).unwrap();

        for (column, (product, lts)) in family.each().enumerate() {
            let mut open = marked_lines(&lts, &lts.coverable(Cover::Transitions));
            for test in suite.tests() {
                let lines = marked_lines(&lts, &lts.covered(Cover::Transitions, test));
                let expected = BTreeSet::from_iter(lines.iter().filter_map(|&line| id_on(line)));
                open.retain(|line| !lines.contains(line));

                let inherited = test.inherited.iter().filter(|(_, when)| lts.applies(test) && product.satisfies(when));
                prop_assert_eq!(&BTreeSet::from_iter(inherited.map(|(id, _)| id.clone())), &expected, "{}", test);
                let rows = matrix.rows().iter().filter(|row| {
                    row.evidence.iter().any(|it| it.id == test.id && it.results.iter().any(|result| result.0 == column))
                });
                prop_assert_eq!(&BTreeSet::from_iter(rows.map(|row| row.id.to_string())), &expected, "{}", test);
                let covered = coverage.requirements.iter().filter(|requirement| {
                    requirement.tests.iter().any(|it| it.id == test.id && product.satisfies(&it.when))
                });
                prop_assert_eq!(&BTreeSet::from_iter(covered.map(|it| it.id.to_string())), &expected, "{}", test);
            }
            let untested = matrix.rows().iter().flat_map(|row| &row.untested).filter(|it| it.products.contains(&column));
            prop_assert_eq!(&BTreeSet::from_iter(untested.map(|it| line_of(&it.item))), &open, "{}", product);
            let gaps = coverage.requirements.iter().flat_map(|requirement| &requirement.missing);
            let missing = gaps.filter(|gap| product.satisfies(gap.when.as_ref().unwrap()));
            prop_assert_eq!(&BTreeSet::from_iter(missing.map(|gap| line_of(&gap.to_string()))), &open, "{}", product);
        }
    }
}
