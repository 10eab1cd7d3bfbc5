//! Each formula of `docs/patterns.md` holds and fails where the page says.

use refam::features::Expr;
use refam::formats::Reader;

use crate::common::{Folder, refam};

/// The pieces of code in each row of the page's tables that has `count` of them.
fn rows(count: usize) -> Vec<Vec<&'static str>> {
    let rows = include_str!("../../docs/patterns.md").lines().filter(|line| line.starts_with('|'));
    let rows = rows.map(|row| Vec::from_iter(row.split('`').skip(1).step_by(2)));
    rows.filter(|pieces| pieces.len() == count).collect()
}

/// The lines of a run such as `a (b c)`, for the products with `guard`.
fn lasso(run: &str, name: &str, guard: &str) -> String {
    let (stem, cycle) = run.trim_end_matches(')').split_once('(').unwrap();
    let (first, length) = (stem.split_whitespace().count(), cycle.split(' ').count());
    // The cycle is written out twice, so that it never leads back to the start.
    let actions = Vec::from_iter([stem, cycle, cycle].into_iter().flat_map(str::split_whitespace));
    let state = |at: usize| match at {
        0 => "start".to_owned(),
        _ => format!("{name}{}", if at == actions.len() { first + length } else { at }),
    };
    let line = |(at, action)| format!("{} -> {} : {action} [{guard}]\n", state(at), state(at + 1));
    actions.iter().enumerate().map(line).collect()
}

#[test]
fn each_formula_on_actions_holds_on_one_run_and_fails_on_the_other() {
    let rows = rows(3);
    assert_eq!(rows.len(), 16);
    for row in rows {
        let actions = row[0].split("on(").skip(1).map(|rest| rest.split(')').next().unwrap());
        let unused = String::from_iter(actions.map(|action| format!("unused -> unused : {action}\n")));
        let runs = lasso(row[1], "good", "!Bad") + &lasso(row[2], "bad", "Bad");
        let folder = Folder::with(&[("m.fam", &format!("features Bad\ninitial start\n{runs}{unused}"))]);
        let answer = folder.refam(&["verify", "m.fam", "--property", row[0], "--json"]).expect(1).json();
        assert_eq!(answer["properties"][0]["failing_when"], "Bad", "{}", row[0]);
    }
}

#[test]
fn each_formula_on_the_mine_pump_fails_for_just_the_products_that_are_named() {
    let (rows, model) = (rows(2), Reader::new().model("models/minepump.fam").unwrap());
    assert_eq!(rows.len(), 7);
    let features = ["GasSensor", "Fan", "DryStop", "Manual", "Interlock"];
    let chosen =
        |bits: usize| (0..features.len()).filter(move |at| bits >> at & 1 == 1).map(|at| features[at]);
    let products = Vec::from_iter((0..32).filter_map(|bits| model.features().product(chosen(bits)).ok()));
    let mut arguments = vec!["verify", "models/minepump.fam", "--json"];
    arguments.extend(rows.iter().flat_map(|row| ["--property", row[0]]));
    let answer = refam(&arguments).expect(1).json();
    for (at, row) in rows.iter().enumerate() {
        let [found, stated] =
            [answer["properties"][at]["failing_when"].as_str().unwrap(), row[1]].map(|text| {
                let when: Expr = text.parse().unwrap();
                Vec::from_iter(products.iter().filter(|product| product.satisfies(&when)))
            });
        assert_eq!(found, stated, "{}", row[0]);
        assert!((1..products.len()).contains(&found.len()), "{}", row[0]);
    }
}
