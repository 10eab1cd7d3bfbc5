//! Diagrams against truth tables.

use std::time::Duration;

use hashbrown::HashMap;

use super::{Bdd, Manager, Var, force_order};
use crate::{ErrorKind, Limit, Limits, Result};

const VARIABLES: Var = 6;

/// Bit `n` is the value where the variables are the binary digits of `n`.
fn table(value: impl Fn(u32) -> bool) -> u64 {
    (0..1 << VARIABLES).map(|row| u64::from(value(row)) << row).sum()
}

fn at(table: u64, row: u32) -> bool {
    table >> row & 1 == 1
}

#[test]
fn each_operation_gives_the_one_handle_of_its_truth_table() {
    let (mut bdd, mut random) = (Manager::new(&Limits::default()), fastrand::Rng::with_seed(1));
    let mut pool = Vec::from_iter(
        (0..VARIABLES).map(|var| (bdd.literal(var, true).unwrap(), table(|row| at(row.into(), var)))),
    );
    let mut handles = HashMap::new();
    for _ in 0..3000 {
        let [(f, a), (g, b), (h, c)] = [(); 3].map(|()| pool[random.usize(..pool.len())]);
        let var = random.u32(..VARIABLES);
        let (made, expected) = match random.u8(..7) {
            0 => (bdd.or(f, !g).unwrap(), a | !b),
            1 => (bdd.all(vec![f, g, !h]).unwrap(), a & b & !c),
            2 => (bdd.exists(f, |it| it == var).unwrap(), table(|row| at(a, row) || at(a, row ^ 1 << var))),
            3 => (
                bdd.restrict(f, |it| (it == var).then_some(true)).unwrap(),
                table(|row| at(a, row | 1 << var)),
            ),
            4 => (
                bdd.rename(f, |it| VARIABLES - 1 - it).unwrap(),
                table(|row| at(a, row.reverse_bits() >> 26)),
            ),
            _ => (bdd.choice(f, g, !h).unwrap(), a & b | !a & !c),
        };
        assert_eq!(table(|row| bdd.evaluate(made, |var| at(row.into(), var))), expected);
        assert_eq!(*handles.entry(expected).or_insert(made), made);
        assert_eq!(bdd.meet(made, g).unwrap(), expected & b != 0);
        assert_eq!(bdd.count(made, VARIABLES as usize), expected.count_ones().into());
        let matters = |var: &Var| table(|row| at(expected, row ^ 1 << var)) != expected;
        assert_eq!(bdd.support(made), Vec::from_iter((0..VARIABLES).filter(matters)));
        if !made.is_constant() {
            pool.push((made, expected));
        }
    }
}

/// That each of the first `pairs` variables equals the one `pairs` after it: exponential in this order.
fn equal_halves(bdd: &mut Manager, pairs: Var) -> Result<Bdd> {
    (0..pairs).try_fold(Bdd::TRUE, |all, var| {
        let (first, second) = (bdd.literal(var, true)?, bdd.literal(var + pairs, true)?);
        let equal = bdd.choice(first, second, !second)?;
        bdd.and(all, equal)
    })
}

#[test]
fn an_attempt_that_gives_up_leaves_nothing_behind() {
    let mut bdd = Manager::new(&Limits::default());
    let (before, nodes) = (equal_halves(&mut bdd, 3).unwrap(), bdd.nodes.len());
    assert_eq!(bdd.attempt(500, |bdd| equal_halves(bdd, 12)).unwrap(), None);
    assert!(bdd.nodes.len() == nodes && bdd.steps < 1000);
    assert_eq!(bdd.attempt(500, |bdd| equal_halves(bdd, 3)).unwrap(), Some(before));
    let larger = equal_halves(&mut bdd, 8).unwrap();
    assert_eq!(bdd.count(larger, 16), 256_u32.into());
}

#[test]
fn a_timeout_stops_an_operation_under_way() {
    let mut bdd = Manager::new(&Limits::default().timeout(Duration::ZERO));
    assert_eq!(equal_halves(&mut bdd, 12).unwrap_err().kind(), ErrorKind::Limit(Limit::Timeout));
    assert!(bdd.steps < 1000);
}

#[test]
fn handles_and_operations_stay_right_after_the_nodes_ran_out() {
    for nodes in 30..200 {
        let mut bdd = Manager::new(&Limits::default().max_nodes(nodes));
        let small = equal_halves(&mut bdd, 2).unwrap();
        assert_eq!(equal_halves(&mut bdd, 12).unwrap_err().kind(), ErrorKind::Limit(Limit::BddNodes));
        assert_eq!(equal_halves(&mut bdd, 2).unwrap(), small);
        assert_eq!(bdd.count(small, 4), 4_u32.into());
    }
}

#[test]
fn an_inner_attempt_gives_up_with_the_outer_one() {
    let mut bdd = Manager::new(&Limits::default());
    let outer = bdd.attempt(500, |bdd| bdd.attempt(usize::MAX, |bdd| equal_halves(bdd, 12)));
    assert_eq!(outer.unwrap(), None);
}

#[test]
fn force_puts_related_variables_side_by_side() {
    let order = force_order((0..16).collect(), 16, &Vec::from_iter((0..8).map(|at| vec![at, at + 8])));
    assert!(order.chunks(2).all(|pair| pair[0].abs_diff(pair[1]) == 8), "{order:?}");
}
