//! Building an automaton: each formula is expanded into the choices of what holds now and what is left for later.

use hashbrown::HashMap;

use super::{Automaton, Edge, Literal, NodeId, State, sorted};
use crate::model::compose::Term;
use crate::model::property::Formula;
use crate::{Limit, Result, tuning};

pub(super) fn automaton_of(formula: &Formula) -> Result<Automaton> {
    let mut tableau = Tableau::default();
    let root = tableau.normal_form(formula, true);
    let mut sets = vec![tableau.obligations(vec![root])];
    let mut numbers = HashMap::<_, _>::from([(sets[0].clone(), 0)]);
    let mut states = Vec::new();
    while let Some(set) = sets.get(states.len()).cloned() {
        let mut options = vec![Choice::default()];
        for &node in &set {
            let own = tableau.choices(node)?;
            options = tableau.both(&options, &own)?;
        }
        let mut edges = Vec::new();
        for Choice { literals, next, postponed } in options {
            let target = *numbers.entry(tableau.obligations(next)).or_insert_with_key(|set| {
                sets.push(set.clone());
                sets.len() - 1
            });
            edges.push(Edge { literals, target, postponed });
        }
        let recurring = set.iter().filter_map(|&node| match tableau.nodes[node] {
            Node::Recurring(literal) => Some(literal),
            _ => None,
        });
        states.push(State { edges, recurring: recurring.collect() });
    }
    Ok(Automaton { literals: tableau.literals, states })
}

/// A formula in negation normal form. Equal ones have the same id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Constant(bool),
    Literal(Literal),
    /// `always eventually` of a literal.
    Recurring(Literal),
    And(NodeId, NodeId),
    Or(NodeId, NodeId),
    Next(NodeId),
    Until(NodeId, NodeId),
    /// The second holds up to and at the first position where the first does, or for ever.
    Release(NodeId, NodeId),
}

/// One way to satisfy some formulas. Its lists are sorted.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Choice {
    literals: Vec<Literal>,
    next: Vec<NodeId>,
    postponed: Vec<NodeId>,
}

impl Choice {
    fn asks_no_more_than(&self, other: &Self) -> bool {
        let is_subset = |own: &[usize], others: &[usize]| own.iter().all(|item| others.contains(item));
        is_subset(&self.literals, &other.literals)
            && is_subset(&self.next, &other.next)
            && is_subset(&self.postponed, &other.postponed)
    }
}

#[derive(Default)]
struct Tableau {
    literals: Vec<Formula>,
    nodes: Vec<Node>,
    ids: HashMap<Node, NodeId>,
    /// By the address of a formula, and whether it is to hold. Without this, each `<=>` would double the work.
    normal_forms: HashMap<(*const Formula, bool), NodeId>,
    choices: HashMap<NodeId, Vec<Choice>>,
    choice_count: usize,
}

impl Tableau {
    /// The node that says that `formula` has the `wanted` value.
    fn normal_form(&mut self, formula: &Formula, wanted: bool) -> NodeId {
        if let Some(&known) = self.normal_forms.get(&(&raw const *formula, wanted)) {
            return known;
        }
        let mut operand = |at: usize, wanted| self.normal_form(&formula.operands()[at], wanted);
        let node = match (formula, wanted) {
            (Formula::State(Term::Value(value)), _) => Node::Constant((*value != 0) == wanted),
            (Formula::Not(_), _) => return operand(0, !wanted),
            _ if !formula.is_temporal() => Node::Literal(self.literal(formula) + usize::from(!wanted)),
            (Formula::And(_), true) | (Formula::Or(_), false) => {
                Node::And(operand(0, wanted), operand(1, wanted))
            }
            (Formula::And(_), false) | (Formula::Or(_), true) => {
                Node::Or(operand(0, wanted), operand(1, wanted))
            }
            (Formula::Iff(_), _) => {
                let cases = [true, false].map(|left| Node::And(operand(0, left), operand(1, left == wanted)));
                Node::Or(self.add(cases[0]), self.add(cases[1]))
            }
            (Formula::Always(_), true) | (Formula::Eventually(_), false) => {
                let body = operand(0, wanted);
                Node::Release(self.add(Node::Constant(false)), body)
            }
            (Formula::Always(_), false) | (Formula::Eventually(_), true) => {
                let body = operand(0, wanted);
                Node::Until(self.add(Node::Constant(true)), body)
            }
            (Formula::Until(_), true) => Node::Until(operand(0, true), operand(1, true)),
            (Formula::Until(_), false) => Node::Release(operand(0, false), operand(1, false)),
            (Formula::Unless(_), _) => {
                let (left, right) = (operand(0, wanted), operand(1, wanted));
                if wanted {
                    Node::Release(right, self.add(Node::Or(left, right)))
                } else {
                    Node::Until(right, self.add(Node::And(left, right)))
                }
            }
            _ => Node::Next(operand(0, wanted)),
        };
        let id = self.add(node);
        self.normal_forms.insert((&raw const *formula, wanted), id);
        id
    }

    fn literal(&mut self, condition: &Formula) -> Literal {
        self.literals.iter().step_by(2).position(|known| known == condition).map(|at| 2 * at).unwrap_or_else(
            || {
                self.literals.extend([condition.clone(), condition.clone().negated()]);
                self.literals.len() - 2
            },
        )
    }

    /// The id of `node`, or of a simpler one that means the same.
    fn add(&mut self, mut node: Node) -> NodeId {
        let is = |id: NodeId, value| self.nodes[id] == Node::Constant(value);
        match node {
            Node::Next(body) | Node::Until(_, body) | Node::Release(_, body)
                if matches!(self.nodes[body], Node::Constant(_) | Node::Recurring(_)) =>
            {
                return body;
            }
            Node::Release(never, body) if is(never, false) => match self.nodes[body] {
                Node::Release(inner, _) if inner == never => return body,
                Node::Until(ever, goal) if is(ever, true) => {
                    if let Node::Literal(literal) = self.nodes[goal] {
                        node = Node::Recurring(literal);
                    }
                }
                _ => {}
            },
            Node::Until(ever, body)
                if is(ever, true) && matches!(self.nodes[body], Node::Until(it, _) if it == ever) =>
            {
                return body;
            }
            _ => {}
        }
        *self.ids.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() - 1
        })
    }

    /// The conjuncts of `nodes`, without those that an `always` among them asks for anyway.
    fn obligations(&self, mut nodes: Vec<NodeId>) -> Vec<NodeId> {
        let (mut conjuncts, mut seen) = (Vec::new(), hashbrown::HashSet::new());
        while let Some(node) = nodes.pop() {
            match self.nodes[node] {
                _ if !seen.insert(node) => {}
                Node::And(left, right) => nodes.extend([left, right]),
                Node::Constant(true) => {}
                _ => conjuncts.push(node),
            }
        }
        let never = self.ids.get(&Node::Constant(false));
        let always = |node| self.ids.get(&Node::Release(*never?, node));
        conjuncts.retain(|&node| always(node).is_none_or(|always| !seen.contains(always)));
        sorted(conjuncts)
    }

    fn choices(&mut self, node: NodeId) -> Result<Vec<Choice>> {
        if let Some(known) = self.choices.get(&node) {
            return Ok(known.clone());
        }
        let later = |node| Choice { next: vec![node], ..Choice::default() };
        let choices = match self.nodes[node] {
            Node::Constant(value) => Vec::from_iter(value.then(Choice::default)),
            Node::Literal(literal) => vec![Choice { literals: vec![literal], ..Choice::default() }],
            Node::Recurring(_) => vec![later(node)],
            Node::Next(body) => vec![later(body)],
            Node::And(left, right) => {
                let (left, right) = (self.choices(left)?, self.choices(right)?);
                self.both(&left, &right)?
            }
            Node::Or(left, right) => [self.choices(left)?, self.choices(right)?].concat(),
            Node::Until(left, right) => {
                let (left, put_off) = (self.choices(left)?, Choice { postponed: vec![node], ..later(node) });
                [self.choices(right)?, self.both(&left, &[put_off])?].concat()
            }
            Node::Release(left, right) => {
                let (ends, right) = ([self.choices(left)?, vec![later(node)]].concat(), self.choices(right)?);
                self.both(&ends, &right)?
            }
        };
        Limit::Automaton.spend(&mut self.choice_count, choices.len())?;
        Ok(self.choices.entry(node).or_insert(without_needless(choices)).clone())
    }

    /// The ways to make one choice of each list.
    fn both(&mut self, firsts: &[Choice], seconds: &[Choice]) -> Result<Vec<Choice>> {
        Limit::Automaton.spend(&mut self.choice_count, firsts.len().saturating_mul(seconds.len()))?;
        let union = |first: &[usize], second: &[usize]| sorted([first, second].concat());
        let mut choices = Vec::new();
        for (first, second) in
            firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second)))
        {
            let literals = union(&first.literals, &second.literals);
            if literals.windows(2).all(|pair| pair[0] ^ 1 != pair[1]) {
                let (next, postponed) =
                    (union(&first.next, &second.next), union(&first.postponed, &second.postponed));
                choices.push(Choice { literals, next, postponed });
            }
        }
        Ok(without_needless(choices))
    }
}

fn without_needless(choices: Vec<Choice>) -> Vec<Choice> {
    let choices = sorted(choices);
    if choices.len() > tuning::EDGES_COMPARED {
        return choices;
    }
    let is_needed =
        |own: &&Choice| !choices.iter().any(|other| other.asks_no_more_than(own) && other != *own);
    choices.iter().filter(is_needed).cloned().collect()
}
