//! The subset construction for SPEC, as far as IMPL takes it.
//!
//! A step can lead to different subsets in different products. If those are few, each becomes a node, and
//! products that differ elsewhere share it. If they are many, the node's subset depends on the product.

use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;

use super::side::Side;
use super::violations::{Judge, Spec, Violation};
use crate::model::action::Alphabet;
use crate::refine::query::Query;
use crate::refine::search::decorated::QUIESCENCE;
use crate::refine::search::graph::Label;
use crate::symbolic::{Direction, Encoding, Relation, Relations, States, System};
use crate::{Result, tuning};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    /// SPEC is deterministic, and its state is part of each set.
    Joined,
    Subset(States),
    /// Under a relation that decorates every state: a subset that matches what IMPL has just refused or enabled.
    Matched(States),
}

/// From the states of one node to those of another.
pub(super) struct Edge {
    /// `None` if nothing happens but that SPEC's subset is matched.
    pub label: Option<Label>,
    pub sources: States,
    pub target: usize,
    /// Whether [`Nodes::loops`] has its steps.
    pub is_loop: bool,
}

pub(super) struct Nodes<'a, 'm> {
    pub judge: Judge<'a, 'm>,
    list: Vec<Node>,
    numbers: HashMap<Node, usize>,
    edges: HashMap<usize, Rc<[Edge]>>,
    loops: HashMap<usize, Rc<Relations>>,
    /// If SPEC is deterministic: by visible label, a step of both sides together.
    joint_steps: Option<HashMap<usize, Relation>>,
}

impl<'a, 'm> Nodes<'a, 'm> {
    /// `systems` are those of the first model, then of the second.
    pub fn new(systems: &'a [System<'m>; 2], query: Query) -> Result<Self> {
        let mut alphabet = Alphabet::default();
        for event in systems.iter().flat_map(|system| &system.commands.events) {
            alphabet.intern(&event.action);
        }
        let [own, other] = query.sides().map(|side| Side::new(&systems[side], &alphabet, query));
        let judge = Judge { query, alphabet, own: own?, other: other? };
        let mut joint_steps = None;
        if judge.other.is_deterministic(query.relation.is_weak())? {
            let joint_steps = joint_steps.insert(HashMap::new());
            for label in judge.visible_labels() {
                if let (Some(own), Some(other)) = (judge.own.merged(label)?, judge.other.merged(label)?) {
                    joint_steps.insert(label, own.together_with(&other)?);
                }
            }
        }
        let (list, numbers, edges, loops) = Default::default();
        Ok(Self { judge, list, numbers, edges, loops, joint_steps })
    }

    pub fn encoding(&self) -> &Arc<Encoding> {
        &self.judge.own.system.encoding
    }

    pub fn len(&self) -> usize {
        self.list.len()
    }

    fn number(&mut self, node: Node) -> Result<usize> {
        self.judge.own.system.limits().check_states(self.list.len())?;
        Ok(*self.numbers.entry(node).or_insert_with_key(|node| {
            self.list.push(node.clone());
            self.list.len() - 1
        }))
    }

    /// The first nodes, each with its states.
    pub fn starts(&mut self) -> Result<Vec<(usize, States)>> {
        let [own, other] = [&self.judge.own, &self.judge.other].map(|side| side.system.initial.clone());
        if self.joint_steps.is_some() {
            return Ok(vec![(self.number(Node::Joined)?, own.and(&other)?)]);
        }
        let classes = self.classes_of_products(&self.closed(&other)?)?;
        classes
            .into_iter()
            .map(|(products, subset)| Ok((self.number(Node::Subset(subset))?, own.and(&products)?)))
            .collect()
    }

    pub fn violations(&self, node: usize, states: &States) -> Result<Vec<Violation>> {
        match &self.list[node] {
            Node::Joined => self.judge.violations(states, Spec::Joined),
            Node::Subset(subset) => {
                let mut found = self.judge.violations(states, Spec::Among(subset))?;
                // Steps are judged once the subset is matched.
                found.retain(|violation| {
                    violation.label.is_none() || !self.judge.query.relation.decorates_every_state()
                });
                Ok(found)
            }
            Node::Matched(subset) => self.judge.violations(states, Spec::Among(subset)),
        }
    }

    /// IMPL's `tau` steps, if they are no part of a trace.
    pub fn hidden_steps(&self) -> Relations {
        if self.judge.query.relation.is_weak() {
            self.judge.own.silent().clone()
        } else {
            Relations::default()
        }
    }

    /// The steps with `label` of IMPL, and of SPEC too if it is deterministic.
    pub fn steps(&self, label: usize) -> Relations {
        match &self.joint_steps {
            Some(steps) => Relations::new(steps.get(&label).map(|it| (label, it.clone())), self.encoding()),
            None => self.judge.own.steps[label].clone(),
        }
    }

    /// All steps that stay in `node`.
    pub fn loops(&mut self, node: usize) -> Result<Rc<Relations>> {
        if !self.loops.contains_key(&node) {
            let mut relations = Vec::from_iter(self.hidden_steps().iter().cloned());
            for edge in self.edges(node)?.iter().filter(|edge| edge.is_loop) {
                for (number, relation) in edge
                    .label
                    .iter()
                    .flat_map(|&label| Vec::from_iter(self.steps(label as usize).iter().cloned()))
                {
                    relations.push((number, relation.starting_in(&edge.sources)?));
                }
            }
            self.loops.insert(node, Relations::new(relations, self.encoding()).into());
        }
        Ok(self.loops[&node].clone())
    }

    /// Where `edge` leads from `states`.
    pub fn follow(&self, edge: &Edge, states: &States) -> Result<States> {
        let sources = states.and(&edge.sources)?;
        match edge.label {
            None | Some(QUIESCENCE) => Ok(sources),
            Some(label) => self.steps(label as usize).image(&sources, Direction::Forwards),
        }
    }

    pub fn edges(&mut self, node: usize) -> Result<Rc<[Edge]>> {
        if !self.edges.contains_key(&node) {
            let mut edges = Vec::new();
            for (label, sources, target) in self.successors(node)? {
                let target = self.number(target)?;
                // Quiescence leaves both sides where they are, so it adds nothing to a node by itself.
                if target != node || label != Some(QUIESCENCE) {
                    edges.push(Edge { label, sources, target, is_loop: target == node });
                }
            }
            self.edges.insert(node, edges.into());
        }
        Ok(self.edges[&node].clone())
    }

    /// The label, the sources and the target of each edge from `node`.
    fn successors(&self, node: usize) -> Result<Vec<(Option<Label>, States, Node)>> {
        let Judge { query, alphabet, own, other } = &self.judge;
        let subset = match &self.list[node] {
            Node::Joined => {
                let loops = self
                    .judge
                    .visible_labels()
                    .map(|label| (Some(label as Label), own.system.everything(), Node::Joined));
                return Ok(loops.collect());
            }
            Node::Subset(subset) if query.relation.decorates_every_state() => {
                let matching = self.judge.matching(&own.system.reachable, Spec::Among(subset))?;
                let classes = self.classes(&matching, usize::MAX)?.unwrap_or_default();
                return Ok(classes
                    .into_iter()
                    .map(|(sources, subset)| (None, sources, Node::Matched(subset)))
                    .collect());
            }
            Node::Subset(subset) | Node::Matched(subset) => subset,
        };
        let mut successors = Vec::new();
        for label in self.judge.visible_labels().filter(|&label| !own.enabled[label].is_empty()) {
            let targets = other.steps[label]
                .image(&subset.and(&self.judge.specified(label, subset)?)?, Direction::Forwards)?;
            for (products, next) in self.classes_of_products(&self.closed(&targets)?)? {
                successors.push((Some(label as Label), products, Node::Subset(next)));
            }
        }
        if query.relation.sees_quiescence() {
            let quiescent = own.quiescent(&own.system.reachable, alphabet)?;
            for (products, next) in self.classes_of_products(&other.quiescent(subset, alphabet)?)? {
                successors.push((Some(QUIESCENCE), products.and(&quiescent)?, Node::Subset(next)));
            }
        }
        Ok(successors)
    }

    /// With all that SPEC's `tau` steps lead to, if the relation is weak.
    fn closed(&self, states: &States) -> Result<States> {
        let (other, is_weak) = (&self.judge.other, self.judge.query.relation.is_weak());
        if is_weak {
            other.silent().reach(states, &other.system.everything(), Direction::Forwards)
        } else {
            Ok(states.clone())
        }
    }

    /// Sets of products, each with the subset that they have in `subsets`. Those that have none are left out.
    fn classes_of_products(&self, subsets: &States) -> Result<Vec<(States, States)>> {
        let subsets = subsets.and(&self.encoding().scope)?;
        match self.classes(&subsets, tuning::FEW_SUBSETS_OF_A_STEP)? {
            Some(classes) => Ok(classes),
            None => Ok(vec![(subsets.exists(&self.judge.other.system.variables)?, subsets)]),
        }
    }

    /// Splits the products and IMPL's states by the states of SPEC that `pairs` gives them. `None` if that makes more
    /// than the `most` classes.
    fn classes(&self, pairs: &States, most: usize) -> Result<Option<Vec<(States, States)>>> {
        let (encoding, of_spec) = (self.encoding(), &self.judge.other.system.variables);
        let others = encoding.features.and(&self.judge.own.system.variables)?;
        let (mut left, mut classes) = (pairs.clone(), Vec::new());
        while let Some(point) = encoding.pick(&left) {
            if classes.len() == most {
                return Ok(None);
            }
            let subset = left.and_exists(&encoding.fixing(&point, &others)?, &others)?;
            let class = left.iff(&subset)?.complement().exists(of_spec)?.complement();
            left = left.minus(&class)?;
            classes.push((class, subset));
        }
        Ok(Some(classes))
    }
}
