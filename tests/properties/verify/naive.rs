//! The verdict on one property in one product, by the construction of Lichtenstein and Pnueli (1985): a node is a
//! position with a guess at what each temporal part of the formula says of the next one.

use std::collections::{BTreeSet, HashMap};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use refam::features::Product;

use super::formula::{Formula, Position};
use crate::network::interpreter::Snapshot;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Verdict {
    pub fails: bool,
    pub is_vacuous: bool,
    pub is_undecided: bool,
}

pub struct Twin<'t> {
    states: &'t [Snapshot],
    /// Each with the number of its state, and of the next.
    positions: Vec<(Position<'t>, usize, usize)>,
    property: &'t Formula,
    /// The `fair` lines that bind the product.
    fairness: Vec<Option<&'t Formula>>,
    temporal: Vec<&'t Formula>,
    /// By the text of the operand of a `possibly`: the states in which that holds.
    possible: HashMap<*const Formula, BTreeSet<usize>>,
}

/// A position, and a bit for each temporal part.
type Node = (usize, usize);

impl<'t> Twin<'t> {
    pub fn new(
        states: &'t [Snapshot],
        product: &'t Product,
        property: &'t Formula,
        fairness: Vec<Option<&'t Formula>>,
    ) -> Self {
        let mut positions = Vec::new();
        for (at, state) in states.iter().enumerate() {
            positions.extend(
                state
                    .steps
                    .iter()
                    .map(|step| (Position { product, state, step: Some(step) }, at, step.target)),
            );
            positions.extend(state.steps.is_empty().then_some((
                Position { product, state, step: None },
                at,
                at,
            )));
        }
        let formulas = Vec::from_iter(fairness.iter().flatten().copied().chain([property]));
        let temporal = formulas.iter().flat_map(|formula| formula.temporal_parts()).collect();
        let mut twin = Self { states, positions, property, fairness, temporal, possible: HashMap::new() };
        formulas.into_iter().for_each(|formula| twin.learn_what_is_possible(formula));
        twin
    }

    fn learn_what_is_possible(&mut self, formula: &Formula) {
        formula.operands().iter().for_each(|operand| self.learn_what_is_possible(operand));
        if let Formula::Unary("possibly", goal) = formula {
            let mut states = BTreeSet::from_iter(self.satisfying(goal, true).map(|at| self.positions[at].1));
            while self.positions.iter().any(|(_, state, next)| states.contains(next) && states.insert(*state))
            {
            }
            self.possible.insert(formula, states);
        }
    }

    /// The positions at which a formula with no temporal operator has the `wanted` value.
    fn satisfying(&self, formula: &Formula, wanted: bool) -> impl Iterator<Item = usize> {
        (0..self.positions.len()).filter(move |&at| self.holds(formula, (at, 0)) == wanted)
    }

    fn holds(&self, formula: &Formula, node: Node) -> bool {
        let operand = |at: usize| self.holds(&formula.operands()[at], node);
        let later =
            || node.1 >> self.temporal.iter().position(|&part| std::ptr::eq(part, formula)).unwrap() & 1 == 1;
        match (formula, formula.operator()) {
            (Formula::Atom(atom), _) => (atom.run)(self.positions[node.0].0),
            (_, "possibly") => {
                self.possible[&std::ptr::from_ref(formula)].contains(&self.positions[node.0].1)
            }
            (_, "!") => !operand(0),
            (_, "&") => operand(0) && operand(1),
            (_, "|") => operand(0) || operand(1),
            (_, "=>") => !operand(0) || operand(1),
            (_, "<=>") => operand(0) == operand(1),
            (_, "next") => later(),
            (_, "always") => operand(0) && later(),
            (_, "never") => !operand(0) && later(),
            (_, "eventually") => operand(0) || later(),
            _ => operand(1) || operand(0) && later(),
        }
    }

    /// The guess that a node just before this one must have made.
    fn guess_before(&self, node: Node) -> usize {
        let said = |part: &'t Formula| if part.operator() == "next" { &part.operands()[0] } else { part };
        self.temporal
            .iter()
            .enumerate()
            .map(|(bit, part)| usize::from(self.holds(said(part), node)) << bit)
            .sum()
    }

    /// Whether a run that visits just these `nodes` again and again has guessed right, and is fair.
    fn is_good(&self, nodes: &[Node]) -> bool {
        let somewhere = |test: &dyn Fn(Node) -> bool| nodes.iter().any(|&node| test(node));
        let keeps_promise = |part: &&Formula| {
            let operand = |at: usize, node| self.holds(&part.operands()[at], node);
            somewhere(&|node| match part.operator() {
                "always" => self.holds(part, node) || !operand(0, node),
                "never" => self.holds(part, node) || operand(0, node),
                "eventually" => !self.holds(part, node) || operand(0, node),
                "until" => !self.holds(part, node) || operand(1, node),
                "unless" => self.holds(part, node) || !operand(0, node),
                _ => true,
            })
        };
        let position = |node: Node| self.positions[node.0].0;
        let is_not_neglected = |component: usize| {
            somewhere(&|node| {
                position(node).step.is_some_and(|step| step.movers.contains(&component))
                    || position(node).state.steps.iter().all(|step| !step.movers.contains(&component))
            })
        };
        let is_fair = |line: &Option<&Formula>| match line {
            Some(condition) => somewhere(&|node| self.holds(condition, node)),
            None => (0..self.states[0].places.len()).all(is_not_neglected),
        };
        let rests = somewhere(&|node| position(node).step.is_none() && position(node).state.is_final);
        self.temporal.iter().all(keeps_promise) && (rests || self.fairness.iter().all(is_fair))
    }

    /// The nodes with which some fair run starts.
    fn fair_nodes(&self) -> Vec<Node> {
        let guesses = 1 << self.temporal.len();
        let nodes = Vec::from_iter(
            (0..self.positions.len()).flat_map(|at| (0..guesses).map(move |guess| (at, guess))),
        );
        let mut following = HashMap::<_, Vec<_>>::new();
        let mut graph = DiGraph::<Node, ()>::new();
        for &node in &nodes {
            following
                .entry((self.positions[node.0].1, self.guess_before(node)))
                .or_default()
                .push(graph.add_node(node));
        }
        for (at, &(position, guess)) in nodes.iter().enumerate() {
            for &next in following.get(&(self.positions[position].2, guess)).into_iter().flatten() {
                graph.add_edge(NodeIndex::new(at), next, ());
            }
        }
        // Each component comes after all that it leads to.
        let mut is_fair = vec![false; nodes.len()];
        for component in kosaraju_scc(&graph) {
            let has_cycle = component.len() > 1 || graph.contains_edge(component[0], component[0]);
            let leads_on =
                component.iter().flat_map(|&node| graph.neighbors(node)).any(|next| is_fair[next.index()]);
            let own =
                leads_on || has_cycle && self.is_good(&Vec::from_iter(component.iter().map(|&it| graph[it])));
            component.iter().for_each(|node| is_fair[node.index()] = own);
        }
        nodes.into_iter().zip(is_fair).filter_map(|(node, is_fair)| is_fair.then_some(node)).collect()
    }

    /// If the property is an invariant: the states with a position that breaks it.
    pub fn breaking_states(&self) -> Option<BTreeSet<usize>> {
        let Formula::Unary(operator @ ("always" | "never"), condition) = self.property else { return None };
        let breaking =
            || self.satisfying(condition, *operator == "never").map(|at| self.positions[at].1).collect();
        condition.temporal_parts().is_empty().then(breaking)
    }

    pub fn verdict(&self) -> Verdict {
        let property = self.property;
        let is_about_the_start =
            property.temporal_parts().is_empty() && format!("{property:?}").contains("possibly");
        let (fails, fair_nodes) = match self.breaking_states() {
            Some(states) => (!states.is_empty(), None),
            None if is_about_the_start => {
                (self.satisfying(property, false).any(|at| self.positions[at].1 == 0), None)
            }
            None => {
                let nodes = self.fair_nodes();
                (
                    nodes.iter().any(|&node| self.positions[node.0].1 == 0 && !self.holds(property, node)),
                    Some(nodes),
                )
            }
        };
        let fair_states =
            |nodes: &Vec<Node>| BTreeSet::from_iter(nodes.iter().map(|node| self.positions[node.0].1));
        let is_stranded =
            fair_nodes.as_ref().is_some_and(|nodes| fair_states(nodes).len() < self.states.len());
        let is_vacuous = match property {
            Formula::Unary("always", body) if body.operator() == "=>" => match &body.operands()[0] {
                trigger if trigger.temporal_parts().is_empty() => {
                    self.satisfying(trigger, true).next().is_none()
                }
                trigger => {
                    !is_stranded && fair_nodes.iter().flatten().all(|&node| !self.holds(trigger, node))
                }
            },
            _ => false,
        };
        Verdict { fails, is_vacuous, is_undecided: is_stranded && !fails }
    }
}
