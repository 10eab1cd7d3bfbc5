//! `verify` on random families and formulas, against SPIN on each exported product.

use std::fmt::Write;
use std::process::Command;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use refam::features::Expr;

use crate::common::Folder;
use crate::random::{edges, products, seeded};

const ACTIONS: [&str; 4] = ["tau", "a", "b", "c"];
const STATES: usize = 4;
const FAMILIES: usize = 6;
const FORMULAS: usize = 16;
/// It leaves four products, in which each feature is both on and off.
const CONSTRAINT: &str = "(C <=> (A <=> B)) & (D <=> A | !B)";

/// A formula as refam writes it, and as SPIN does. Debian's SPIN is built without the operator `next`, so that
/// is applied to actions only, and the Promela model looks one step ahead.
fn formula() -> impl Strategy<Value = [String; 2]> {
    let atom = (0..3, 1..ACTIONS.len()).prop_map(|(kind, at)| match kind {
        0 => [format!("on({})", ACTIONS[at]), format!("on{at}")],
        1 => [format!("(next on({}))", ACTIONS[at]), format!("then{at}")],
        _ => [format!("enabled({})", ACTIONS[at]), format!("can{at}")],
    });
    let prefix =
        prop::sample::select(&[["!", "!"], ["always ", "[]"], ["eventually ", "<>"], ["never ", "[] !"]][..]);
    let infix =
        prop::sample::select(&[["&", "&&"], ["|", "||"], ["=>", "->"], ["until", "U"], ["unless", "V"]][..]);
    atom.prop_recursive(3, 6, 2, move |inner| {
        prop_oneof![
            (prefix.clone(), inner.clone())
                .prop_map(|(sign, f)| [0, 1].map(|at| format!("({}{})", sign[at], f[at]))),
            (inner.clone(), infix.clone(), inner).prop_map(|(f, sign, g)| {
                // SPIN has no weak until, but its dual release.
                let [left, right] = if sign[1] == "V" {
                    [g[1].clone(), format!("({} || {})", f[1], g[1])]
                } else {
                    [f[1].clone(), g[1].clone()]
                };
                [format!("({} {} {})", f[0], sign[0], g[0]), format!("({left} {} {right})", sign[1])]
            }),
        ]
    })
}

/// The Promela options that take one step of the model in `aut`, which has the `number` among all.
fn options(aut: &str, number: usize) -> String {
    let step = |line: &str| {
        let [source, action, target] =
            Vec::from_iter(line.split([',', '(', ')', '"']).filter(|it| !it.is_empty()))[..]
        else {
            panic!("{line}")
        };
        (
            source.parse().unwrap(),
            ACTIONS.iter().position(|own| *own == action).unwrap(),
            target.parse().unwrap(),
        )
    };
    let steps: Vec<(usize, usize, usize)> = aut.lines().skip(1).map(step).collect();
    assert!(aut.starts_with("des (0,"), "{aut}");
    let mut text = String::new();
    for state in 0..STATES {
        let mut own = Vec::from_iter(
            steps.iter().filter(|step| step.0 == state).map(|&(_, action, target)| (action, target)),
        );
        let enabled = own.iter().fold(0, |mask, (action, _)| mask | 1 << action);
        if own.is_empty() {
            // A state with no step repeats, with no action.
            own.push((ACTIONS.len(), state));
        }
        for (action, target) in own {
            writeln!(text, ":: d_step {{ chosen == {number} && state == {state} -> take({action}, {enabled}, {target}) }}").unwrap();
        }
    }
    text
}

/// One verifier for all products and formulas, since compiling takes far longer than checking. `$CHOSEN` has the
/// product's number. A run's first position is known only after three steps, for which each of the never `claims` waits.
fn promela(products: &[String], claims: &[String]) -> String {
    let options = String::from_iter(products.iter().enumerate().map(|(number, aut)| options(aut, number)));
    let claims = claims
        .iter()
        .enumerate()
        .map(|(at, claim)| claim.replacen("never  {", &format!("never p{at} {{ true; true; true;"), 1));
    let atoms = String::from_iter((1..ACTIONS.len()).map(|at| {
        format!("#define on{at} (now_on == {at})\n#define then{at} (next_on == {at})\n#define can{at} (now_enabled >> {at} & 1)\n")
    }));
    format!(
        r#"byte chosen = 255, state, now_on, now_enabled, next_on, next_enabled;
inline take(action, mask, target) {{
  now_on = next_on; now_enabled = next_enabled; next_on = action; next_enabled = mask; state = target
}}
active proctype system() {{
  c_code {{ now.chosen = atoi(getenv("CHOSEN")); }};
  do
{options}  od
}}
{atoms}{}"#,
        String::from_iter(claims)
    )
}

fn shell(folder: &Folder, script: &str) -> String {
    let output = Command::new("sh").args(["-ec", script]).current_dir(folder.path()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs SPIN"]
fn verify_finds_the_products_in_which_spin_finds_a_violation() {
    let (mut runner, folder) = (TestRunner::new(seeded(1)), Folder::with(&[]));
    let formulas = prop::collection::vec(formula(), FORMULAS).new_tree(&mut runner).unwrap().current();
    let products = products(&CONSTRAINT.parse().unwrap());
    let (mut exported, mut verdicts) = (Vec::new(), Vec::new());
    for _ in 0..FAMILIES {
        let mut text = format!("features A, B, C, D\nconstraint {CONSTRAINT}\ninitial s0\n");
        let edges = edges(STATES, &ACTIONS, 14).prop_filter("dull", |edges| edges.len() > 7);
        for (source, action, target, guard) in edges.new_tree(&mut runner).unwrap().current() {
            writeln!(text, "s{source} -> s{target} : {action} [{guard}]").unwrap();
        }
        text.extend(ACTIONS.map(|action| format!("s0 -> s0 : {action} [A & !A]\n")));
        folder.write("m.fam", &text);
        let mut arguments = vec!["verify", "m.fam", "--json"];
        arguments.extend(formulas.iter().flat_map(|[own, _]| ["--property", own]));
        let answer = folder.refam(&arguments).json();
        for product in &products {
            let only = format!("only:{}", Vec::from_iter(product.features()).join(","));
            exported
                .push(folder.refam(&["export", "m.fam", "--to=aut", "--product", &only]).expect(0).stdout);
            for (verdict, [own, _]) in answer["properties"].as_array().unwrap().iter().zip(&formulas) {
                let failing: Expr = verdict["failing_when"].as_str().unwrap().parse().unwrap();
                verdicts.push((product.satisfies(&failing), format!("{own} in {product} of\n{text}")));
            }
        }
    }

    let claims =
        Vec::from_iter(formulas.iter().map(|[_, own]| shell(&folder, &format!("spin -f '!({own})'"))));
    folder.write("all.pml", &promela(&exported, &claims));
    shell(&folder, "spin -a all.pml; gcc -w -DNOREDUCE -o pan pan.c");
    let (last_product, last_formula) = (exported.len() - 1, FORMULAS - 1);
    let each = format!(
        "for product in $(seq 0 {last_product}); do for formula in $(seq 0 {last_formula}); do
           CHOSEN=$product ./pan -a -n -w10 -m2000 -N p$formula
         done; done"
    );
    let reports = shell(&folder, &each);
    assert!(!reports.contains("too small"));
    let found = Vec::from_iter(reports.split("errors: ").skip(1).map(|rest| !rest.starts_with('0')));
    assert_eq!(found.len(), verdicts.len());
    for (spin_fails, (own_fails, case)) in found.iter().zip(&verdicts) {
        assert_eq!(own_fails, spin_fails, "{case}");
    }
    let failures = found.iter().filter(|&&fails| fails).count();
    assert!((found.len() / 5..found.len() * 4 / 5).contains(&failures), "{failures} of {}", found.len());
}
