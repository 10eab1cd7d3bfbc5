//! Sets of products as a circuit of `and` gates, for questions whose decision diagrams grow too large.
//!
//! The invariant: no two gates in use hold in the same products, so equal sets are equal handles, as with
//! diagrams. That makes it a functionally reduced and-inverter graph (Mishchenko and others, 2005). A new gate
//! is evaluated on sample products, which leaves at most one old gate that it could equal. The SAT solver
//! proves that it does, or finds one more sample.
//!
//! The solver knows the feature model, so no diagram of that is needed, and a set that is not empty has a product.

use bitvec::prelude::BitVec;
use hashbrown::HashMap;

use super::bdd::{Bdd, Manager, Var};
use super::cnf::Lit;
use super::project::resolve;
use super::sums::Cube;
use super::{FeatureId, FeatureModel, Sat};
use crate::{Error, Limits, Result};

/// What the variables of some diagrams stand for.
pub(crate) struct Variables<'a> {
    pub(super) model: &'a FeatureModel,
    /// In order. One without a feature is free.
    pub(super) features: Vec<(Var, Option<FeatureId>)>,
    /// A set that has all products.
    pub(super) valid: Bdd,
}

impl<'a> Variables<'a> {
    /// A solver that knows the feature model, and a literal for each variable.
    fn solver(&self, limits: &Limits) -> Result<(Sat<'a>, Vec<Lit>)> {
        let kept = Vec::from_iter(self.features.iter().filter_map(|&(_, feature)| feature));
        // Each solution sets every variable, so the solver is far quicker without the features that play no part.
        let (mut sat, mut renamed) = (Sat::of_clauses(0, Vec::new(), limits), HashMap::new());
        if let Some(clauses) = resolve(self.model, &kept, limits)? {
            renamed.extend(kept.iter().map(|feature| (feature.index(), sat.pending.fresh())));
            let rename = |literal: &Lit| Lit::new(renamed[&literal.vidx()].vidx32(), literal.is_neg());
            sat.pending.clauses.extend(clauses.iter().map(|clause| clause.iter().map(rename).collect()));
        } else {
            sat = Sat::new(self.model, limits);
            renamed.extend(kept.iter().map(|feature| (feature.index(), feature.literal(true))));
        }
        let literal = |feature: Option<FeatureId>| {
            feature.map_or_else(|| sat.pending.fresh(), |it| renamed[&it.index()])
        };
        let literals = self.features.iter().map(|&(_, feature)| feature).map(literal).collect();
        Ok((sat, literals))
    }
}

/// A set in some [`Circuit`]: twice the index of its node, plus one if it is complemented.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Gate(u32);

impl Gate {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    fn new(node: usize, is_complemented: bool) -> Self {
        Self(2 * node as u32 + u32::from(is_complemented))
    }

    fn node(self) -> usize {
        self.0 as usize / 2
    }

    fn is_complemented(self) -> bool {
        self.0 & 1 == 1
    }
}

impl std::ops::Not for Gate {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy)]
enum Definition {
    False,
    Input(Var),
    And([Gate; 2]),
}

struct Node {
    definition: Definition,
    literal: Lit,
    /// By sample.
    values: BitVec,
}

/// A place in the tree that sorts gates by their values. Each gate is false in the first sample.
#[derive(Clone, Copy)]
enum Branch {
    Leaf(Gate),
    Test { sample: usize, without: usize, with: usize },
}

pub(crate) struct Circuit<'a> {
    sat: Sat<'a>,
    nodes: Vec<Node>,
    /// By variable, its node.
    inputs: HashMap<Var, Gate>,
    conjunctions: HashMap<[Gate; 2], Gate>,
    tree: Vec<Branch>,
}

impl<'a> Circuit<'a> {
    /// A circuit in which only `products` count, and whose solver gives up after so many `decisions`. `None` if
    /// there is no such product.
    pub fn new(
        variables: &Variables<'a>,
        (bdd, products): (&Manager, Bdd),
        decisions: usize,
        limits: &Limits,
    ) -> Result<Option<Self>> {
        let (mut sat, literals) = variables.solver(limits)?;
        let node = |definition, literal| Node { definition, literal, values: BitVec::new() };
        let (mut nodes, mut inputs) = (vec![node(Definition::False, sat.pending.or(&[]))], HashMap::new());
        for (&(var, _), literal) in variables.features.iter().zip(literals) {
            inputs.insert(var, Gate::new(nodes.len(), false));
            nodes.push(node(Definition::Input(var), literal));
        }
        if products != variables.valid {
            let member = sat.pending.diagram(bdd, products, |var, _| nodes[inputs[&var].node()].literal);
            sat.pending.clauses.push(vec![member]);
        }
        let tree = vec![Branch::Leaf(Gate::FALSE)];
        let mut circuit = Self { sat, nodes, inputs, conjunctions: HashMap::new(), tree };
        let has_product = circuit.sample(&[])?;
        circuit.sat.allow(decisions);
        Ok(has_product.then_some(circuit))
    }

    /// Whether the solver has made all its decisions. Operations then fail.
    pub fn is_over_budget(&self) -> bool {
        self.sat.is_over_budget()
    }

    /// The set that a diagram stands for.
    pub fn import(&mut self, bdd: &Manager, f: Bdd) -> Result<Gate> {
        let mut gates: HashMap<_, _> = [(Bdd::FALSE, Gate::FALSE), (Bdd::TRUE, Gate::TRUE)].into();
        for f in bdd.descendants(f) {
            let ((low, high), test) = (bdd.branches(f, bdd.top(f)), self.reduced(self.inputs[&bdd.top(f)])?);
            let (without, with) = (self.and(!test, gates[&low])?, self.and(test, gates[&high])?);
            gates.insert(f, !self.and(!without, !with)?);
        }
        Ok(gates[&f])
    }

    pub fn and(&mut self, a: Gate, b: Gate) -> Result<Gate> {
        let operands @ [a, b] = [a.min(b), a.max(b)];
        if a == Gate::FALSE || a == !b {
            return Ok(Gate::FALSE);
        }
        if a == Gate::TRUE || a == b {
            return Ok(b);
        }
        if let Some(&known) = self.conjunctions.get(&operands) {
            return Ok(known);
        }
        let (missing, new) = (operands.map(|operand| self.literal(!operand)), self.nodes.len());
        let samples = 0..self.nodes[0].values.len();
        self.sat.spend(samples.len().div_ceil(16));
        let values = samples.map(|sample| self.value(a, sample) && self.value(b, sample)).collect();
        let literal = !self.sat.pending.or(&missing);
        self.nodes.push(Node { definition: Definition::And(operands), literal, values });
        let gate = self.reduced(Gate::new(new, false))?;
        if gate.node() != new {
            self.nodes.pop();
        }
        self.conjunctions.insert(operands, gate);
        Ok(gate)
    }

    fn literal(&self, gate: Gate) -> Lit {
        let literal = self.nodes[gate.node()].literal;
        if gate.is_complemented() { !literal } else { literal }
    }

    fn value(&self, gate: Gate, sample: usize) -> bool {
        self.nodes[gate.node()].values[sample] != gate.is_complemented()
    }

    /// Adds a sample in which all `gates` hold, if there is one.
    fn sample(&mut self, gates: &[Gate]) -> Result<bool> {
        let is_found = self.sat.solve(&Vec::from_iter(gates.iter().map(|&gate| self.literal(gate))))?;
        if is_found {
            self.nodes.iter_mut().for_each(|node| node.values.push(self.sat.value(node.literal)));
        }
        Ok(is_found)
    }

    /// The gate in use that holds in the same products as `new`, which may be that itself.
    fn reduced(&mut self, new: Gate) -> Result<Gate> {
        if self.value(new, 0) {
            return Ok(!self.reduced(!new)?);
        }
        let mut at = 0;
        let old = loop {
            match self.tree[at] {
                Branch::Leaf(old) if old == new => return Ok(old),
                Branch::Leaf(old) => break old,
                Branch::Test { sample, without, with } => {
                    at = if self.value(new, sample) { with } else { without }
                }
            }
        };
        let samples = self.nodes[0].values.len();
        let sample = match (0..samples).find(|&sample| self.value(new, sample) != self.value(old, sample)) {
            Some(sample) => sample,
            None if self.sample(&[new, !old])? || self.sample(&[!new, old])? => samples,
            None => return Ok(old),
        };
        let leaves = if self.value(new, sample) { [old, new] } else { [new, old] };
        self.tree[at] = Branch::Test { sample, without: self.tree.len(), with: self.tree.len() + 1 };
        self.tree.extend(leaves.map(Branch::Leaf));
        Ok(new)
    }

    /// Up to `most` cubes whose products are in `set`, and whether it has no others. The solver gets so many
    /// `decisions` for all but the first.
    pub fn into_cubes(mut self, set: Gate, most: usize, decisions: usize) -> Result<(Vec<Cube>, bool)> {
        let Some(mut sample) = (0..self.nodes[0].values.len()).find(|&sample| self.value(set, sample)) else {
            let is_empty = (set == Gate::FALSE).then(|| (Vec::new(), true));
            return is_empty.ok_or_else(|| Error::internal("a set of products has no sample"));
        };
        self.sat.allow(decisions);
        let mut cubes = Vec::new();
        while cubes.len() < most {
            let cube = self.justification(set, sample);
            let other =
                |&(var, value): &(Var, bool)| self.literal(Gate::new(self.inputs[&var].node(), value));
            let blocking = cube.iter().map(other).collect();
            self.sat.pending.clauses.push(blocking);
            cubes.push(cube);
            sample = self.nodes[0].values.len();
            match self.sample(&[set]) {
                Ok(true) => {}
                Ok(false) => return Ok((cubes, true)),
                // The cubes so far are right, whatever has stopped the solver.
                Err(_) => break,
            }
        }
        Ok((cubes, false))
    }

    /// Those values of a sample that give `gate` its value there.
    fn justification(&self, gate: Gate, sample: usize) -> Cube {
        let (mut cube, mut stack, mut is_seen) =
            (Cube::new(), vec![gate.node()], vec![false; self.nodes.len()]);
        while let Some(at) = stack.pop() {
            if std::mem::replace(&mut is_seen[at], true) {
                continue;
            }
            match self.nodes[at].definition {
                Definition::False => {}
                Definition::Input(var) => cube.push((var, self.nodes[at].values[sample])),
                Definition::And(operands) => {
                    let is_false = operands.iter().filter(|&&operand| !self.value(operand, sample));
                    match is_false.min_by_key(|operand| !is_seen[operand.node()]) {
                        Some(operand) => stack.push(operand.node()),
                        None => stack.extend(operands.map(Gate::node)),
                    }
                }
            }
        }
        cube
    }
}
