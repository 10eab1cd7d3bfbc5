//! Suites, their reuse and their plans, against the enumeration of products and runs.

mod change;
mod complete;
mod derive;
mod exhaustion;
mod naive;
mod on_demand;
mod procedure;
mod races;
mod replay;
mod requirements;
mod reuse;
mod since;
mod verdicts;

use proptest::prelude::*;
use refam::features::{Expr, Product};
use refam::formats::Reader;
use refam::model::{Action, Model, StateGraph};
use refam::suite::{Ending, Step, Suite, Test};

use crate::network::{Network, network};
use crate::random::{Edge, constraint, edge, edges, guard, model, products};
use naive::Lts;

const STATES: usize = 4;
const PLAIN: &[&str] = &["a", "b", "c"];
const MIXED: &[&str] = &["a", "b", "i?", "j?", "x!", "y!", "tau"];
/// With these, outputs often have several orders.
const TALKATIVE: &[&str] = &["i?", "x!", "y!"];

/// A model, and all its products.
#[derive(Clone)]
struct Family {
    model: Model,
    products: Vec<Product>,
    /// What a composed model was made from.
    network: Option<Network>,
}

impl std::fmt::Debug for Family {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let graph = self.graph();
        let steps = graph.transitions().map(|step| graph.show(step));
        write!(f, "{:?} for {:?}", Vec::from_iter(steps), self.products)
    }
}

fn graph(model: &Model) -> StateGraph {
    model.state_graph(&Default::default(), &Default::default()).unwrap()
}

impl Family {
    fn graph(&self) -> StateGraph {
        graph(&self.model)
    }

    fn new(edges: &[Edge], constraint: &Expr) -> Self {
        Self { model: model(edges, constraint), products: products(constraint), network: None }
    }

    fn each(&self) -> impl Iterator<Item = (&Product, Lts)> {
        self.products.iter().map(|product| {
            let mut lts = Lts::new(&self.model, product);
            lts.repliers = self.network.as_ref().map(Network::repliers).unwrap_or_default();
            (product, lts)
        })
    }
}

fn some_edges() -> impl Strategy<Value = Vec<Edge>> {
    prop_oneof![
        edges(STATES, PLAIN, 9),
        edges(STATES, MIXED, 12),
        edges(2, MIXED, 9),
        edges(3, TALKATIVE, 12)
    ]
}

/// Models with optional components and data.
fn composed() -> impl Strategy<Value = Family> {
    let composed = network(false).prop_map(|network| Family {
        model: Reader::new().parse("random.fam", &network.text()).unwrap(),
        products: products(&network.constraint),
        network: Some(network),
    });
    composed.prop_filter("too large to enumerate", |family| family.graph().transitions().len() < 80)
}

/// Flat models, and composed ones.
fn family() -> impl Strategy<Value = Family> {
    prop_oneof![
        3 => (some_edges(), constraint()).prop_map(|(edges, constraint)| Family::new(&edges, &constraint)),
        1 => composed(),
    ]
}

/// Some transitions, and the same with up to two of them dropped, and up to two added or changed.
fn versions() -> impl Strategy<Value = [Vec<Edge>; 2]> {
    let changes = prop::collection::vec((0..4, any::<usize>(), edge(STATES, MIXED)), 0..=3);
    (some_edges(), changes).prop_map(|(old, changes)| {
        let mut new = old.clone();
        for (kind, at, edge) in changes {
            match (kind, at.checked_rem(new.len())) {
                (0, Some(at)) => _ = new.remove(at),
                (1, Some(at)) => new[at].3 = edge.3,
                (2, Some(at)) => new[at].2 = edge.2,
                _ => new.push(edge),
            }
        }
        [old, new]
    })
}

/// The choices from which [`suite`] makes tests.
type Dice = Vec<(u64, Expr)>;

fn dice() -> impl Strategy<Value = Dice> {
    prop::collection::vec((any::<u64>(), prop_oneof![4 => Just(Expr::True), 1 => guard()]), 8)
}

/// Tests that mostly follow some product, so that they apply somewhere.
fn suite(family: &Family, dice: &Dice) -> Suite {
    let graph = family.graph();
    let actions = &graph.actions()[1..];
    let test = |(at, (seed, only)): (usize, &(u64, Expr))| {
        let mut random = fastrand::Rng::with_seed(*seed);
        let lts = Lts::new(&family.model, random.choice(&family.products).unwrap());
        let mut trace = Vec::new();
        for _ in 0..random.usize(..5) {
            let steps = actions.iter().cloned().map(Step::Action).chain([Step::Quiescence]);
            let strays = random.u8(..10) == 0;
            let goes_on = |step: &Step| {
                strays || !lts.after(&[&trace[..], std::slice::from_ref(step)].concat()).is_empty()
            };
            trace.extend(random.choice(Vec::from_iter(steps.filter(goes_on))));
        }
        let state = random.choice(lts.after(&trace)).unwrap_or(graph.initial());
        let (ready, absent): (Vec<Action>, _) =
            actions.iter().cloned().partition(|action| lts.enables(state, action));
        let ending = match random.u8(..4) {
            0 => Ending::Refuses(absent.into_iter().filter(|_| random.bool()).collect()),
            1 => Ending::Ready(ready),
            _ => Ending::Open,
        };
        let mut test = Test::new(trace, ending);
        test.id = format!("t{at}").into();
        test.only_when = Some(only.clone()).filter(|only| *only != Expr::True);
        test.reuse = random.u8(..12) > 0;
        test
    };
    Suite::new(dice.iter().enumerate().map(test)).unwrap()
}
