//! Activities as the description of a model whose actions are their steps.
//!
//! A decision is the system's own, so it is folded into the step before it: `a.b + a.c`. That has
//! the failures of `a.(tau.b + tau.c)` and needs no `tau`. One remains where data decides before
//! the first step, where some product may have no exit, and where folding would take too long.

use hashbrown::{HashMap, HashSet};

use super::tokens::{Event, Game, Marking, Order};
use super::{Activity, Kind, Node, Origin};
use crate::Result;
use crate::features::Expr;
use crate::model::Action;
use crate::model::description::{Description, KnownLabels, Label, Request, Steps, Successors};

/// The most decisions that are folded into one step.
const FOLDED: usize = 32;

/// The state before any flow has begun. In the states of a flow, its position and its marking follow.
const START: [u64; 0] = [];
const END: [u64; 1] = [u64::MAX];

/// Several activities, of which one runs.
#[derive(Debug)]
pub(crate) struct Flows {
    activities: Vec<Activity>,
    /// For each activity, where it can be before its first step, and in which products.
    beginnings: Vec<Vec<(Marking, Expr)>>,
    /// The products that have nothing to do.
    idle_when: Expr,
    conditions: Vec<Expr>,
    actions: Vec<Action>,
    marks: FlowMarks,
}

/// Which of the model's marks for requirements the steps pass.
#[derive(Debug, Default)]
pub(crate) struct FlowMarks {
    /// By the origin of an action's node.
    pub of_action: HashMap<Origin, usize>,
    /// By activity: that of each step with which it ends.
    pub of_end: Vec<usize>,
}

impl Flows {
    /// Each activity comes with the products that have it.
    pub fn new(flows: Vec<(Activity, Expr)>, marks: FlowMarks) -> Result<Self> {
        let (mut beginnings, mut idle) = (Vec::new(), Vec::new());
        if flows.iter().all(|(_, scope)| *scope != Expr::True) {
            idle.push(!Expr::any(flows.iter().map(|(_, scope)| scope.clone())));
        }
        for (activity, scope) in &flows {
            let markings = Folding(Game::new(activity, Order::Free)).beginnings()?.into_iter();
            let markings = Vec::from_iter(markings.map(|(marking, guard)| (marking, scope.clone() & guard)));
            idle.extend(
                markings.iter().filter(|(marking, _)| marking.is_over()).map(|(_, when)| when.clone()),
            );
            beginnings.push(markings);
        }
        let (activities, mut conditions): (Vec<_>, Vec<_>) = flows.into_iter().unzip();
        conditions.extend(activities.iter().flat_map(|it| &it.edges).map(|edge| edge.guard.possible.clone()));
        let mut actions = Vec::new();
        for node in activities.iter().flat_map(|it| &it.nodes).filter(|node| node.kind == Kind::Action) {
            match node.marks.values.len() {
                0 => actions.push(Action::new(&node.label(None))),
                count => actions.extend((0..count).map(|value| Action::new(&node.label(Some(value))))),
            }
        }
        Ok(Self { activities, beginnings, idle_when: Expr::any(idle), conditions, actions, marks })
    }
}

/// The activity that runs in `state`, and its marking, unless `state` is the start or the end.
fn running(state: &[u64]) -> Option<(usize, Marking)> {
    let (&activity, marking) = state.split_first().filter(|_| state != END)?;
    Some((activity as usize, Marking::from_words(marking)))
}

impl Description for Flows {
    fn initial(&self) -> Vec<u64> {
        START.into()
    }

    fn successors<'a>(&'a self, _: Request<'a, '_>) -> Result<Box<dyn Successors + 'a>> {
        let foldings = self.activities.iter().map(|activity| Folding(Game::new(activity, Order::Free)));
        Ok(Box::new(Stepper { flows: self, foldings: foldings.collect(), labels: KnownLabels::default() }))
    }

    fn conditions(&self) -> &[Expr] {
        &self.conditions
    }

    fn actions(&self) -> Vec<Action> {
        self.actions.clone()
    }

    fn may_have(&self, action: &Action) -> bool {
        self.actions.contains(action)
    }

    fn name_of(&self, state: &[u64]) -> String {
        let Some((at, marking)) = running(state) else {
            return if state == END { "end" } else { "start" }.into();
        };
        let activity = &self.activities[at];
        let nodes = marking.places(activity).map(|node| &activity.nodes[node]);
        let titles = nodes.filter(|node| node.kind != Kind::Bar && !node.is_end()).map(Node::title);
        format!("at {}", Vec::from_iter(titles).join(", "))
    }

    fn final_when(&self, state: &[u64]) -> Expr {
        match state {
            _ if state == START => self.idle_when.clone(),
            _ if state == END => Expr::True,
            _ => Expr::False,
        }
    }

    fn final_conditions(&self) -> Vec<&Expr> {
        vec![&self.idle_when]
    }

    fn essentials(&self) -> Vec<String> {
        let mut texts = Vec::from_iter(self.actions.iter().map(|action| action.key().to_owned()));
        texts.extend(self.conditions.iter().map(Expr::to_string));
        for Activity { nodes, edges } in &self.activities {
            for Node { kind, marks, exits, .. } in nodes {
                let validities = Vec::from_iter(marks.values.iter().map(|datum| datum.valid));
                texts.push(format!("{kind:?} {validities:?} {exits:?}"));
            }
            texts.extend(edges.iter().map(|edge| format!("-> {} {:?}", edge.target, edge.marks.on_valid)));
        }
        texts
    }

    fn advice(&self) -> &'static str {
        "use fewer parallel flows"
    }
}

struct Stepper<'a> {
    flows: &'a Flows,
    /// By activity.
    foldings: Vec<Folding<'a>>,
    labels: KnownLabels,
}

impl Successors for Stepper<'_> {
    fn of(&mut self, state: &[u64], steps: &mut Steps) -> Result<()> {
        if let Some((activity, marking)) = running(state) {
            return self.leave(activity, &marking, &Expr::True, steps);
        }
        if state == START {
            for (activity, beginnings) in self.flows.beginnings.iter().enumerate() {
                for (marking, products) in beginnings {
                    self.leave(activity, marking, products, steps)?;
                }
            }
        }
        Ok(())
    }
}

impl Stepper<'_> {
    /// Adds the steps from `marking`, for the given `products`.
    fn leave(&mut self, at: usize, marking: &Marking, products: &Expr, steps: &mut Steps) -> Result<()> {
        let (folding, activity) = (&self.foldings[at], &self.flows.activities[at]);
        for (event, next) in folding.0.moves(marking)? {
            let line = match event {
                Event::Node(node, _) => activity.nodes[node].location.line(),
                Event::Edge(edge) => activity.edges[edge].location.line(),
                Event::Stop | Event::Cut(_) => None,
            };
            let action = folding.action(event).unwrap_or_else(|| "tau".into());
            let own_mark = match event {
                Event::Node(node, _) => self.flows.marks.of_action.get(&activity.nodes[node].origin).copied(),
                _ => None,
            };
            for (rest, guard) in folding.rests(next, products.clone() & folding.guard(event))? {
                let marks =
                    own_mark.into_iter().chain(rest.is_over().then(|| self.flows.marks.of_end[at])).collect();
                let label =
                    Label { line: line.unwrap_or(1), marks, ..Label::new(&action, guard, Vec::new()) };
                let label = self.labels.id(label, steps);
                if rest.is_over() {
                    steps.add(label, &END);
                } else {
                    steps.add(label, &Vec::from_iter([at as u64].into_iter().chain(rest.words())));
                }
            }
        }
        Ok(())
    }
}

/// Whether one of `guards` holds whatever the features are. A doubt is a no.
fn is_complete(guards: Vec<Expr>) -> bool {
    if guards.contains(&Expr::True) {
        return true;
    }
    let any = Expr::any(guards);
    let mut names: Vec<_> = any.features().map(|name| &**name).collect();
    names.sort_unstable();
    names.dedup();
    let holds =
        |bits: u32| any.evaluate(&|name| names.binary_search(&name).is_ok_and(|at| bits >> at & 1 == 1));
    names.len() <= 8 && (0..1 << names.len()).all(holds)
}

/// The token game, with decisions folded into the steps before them.
struct Folding<'a>(Game<'a>);

impl Folding<'_> {
    /// Where the flow can be before its first step, and in which products.
    fn beginnings(&self) -> Result<Vec<(Marking, Expr)>> {
        let rests = self.rests(Marking::start(), Expr::True)?;
        // A first decision needs no `tau` if the product alone makes it.
        let excludes_earlier = |at: usize| {
            rests[..at].iter().all(|other| is_complete(vec![!other.1.clone(), !rests[at].1.clone()]))
        };
        if (1..rests.len()).all(excludes_earlier) {
            return Ok(rests);
        }
        Ok(vec![(self.straight(Marking::start())?.0, Expr::True)])
    }

    fn guard(&self, event: Event) -> Expr {
        match event {
            Event::Edge(edge) => self.0.activity.edges[edge].guard.possible.clone(),
            _ => Expr::True,
        }
    }

    fn action(&self, event: Event) -> Option<String> {
        let Event::Node(node, value) = event else { return None };
        let node = &self.0.activity.nodes[node];
        (node.kind == Kind::Action).then(|| node.label(value))
    }

    /// Follows the moves that are unseen, unguarded and the only ones. Returns the next moves too.
    fn straight(&self, mut marking: Marking) -> Result<(Marking, Vec<(Event, Marking)>)> {
        let mut seen = HashSet::new();
        loop {
            let mut moves = self.0.moves(&marking)?;
            let is_idle = matches!(moves[..], [(event, _)] if self.action(event).is_none() && self.guard(event) == Expr::True);
            if !is_idle || !seen.insert(marking.clone()) {
                return Ok((marking, moves));
            }
            marking = moves.swap_remove(0).1;
        }
    }

    /// Where the flows come to rest after `marking`, and in which products.
    fn rests(&self, marking: Marking, guard: Expr) -> Result<Vec<(Marking, Expr)>> {
        let (mut rests, mut stack, mut folded) = (Vec::new(), vec![(marking, guard, Vec::new())], 0);
        while let Some((marking, guard, mut passed)) = stack.pop() {
            let (marking, moves) = self.straight(marking)?;
            let is_unseen = moves.iter().all(|(event, _)| self.action(*event).is_none());
            let guards = || moves.iter().map(|(event, _)| self.guard(*event)).collect();
            // A decision that comes again may come for ever, which a model shows as a cycle of `tau`.
            if is_unseen && folded < FOLDED && !passed.contains(&marking) && is_complete(guards()) {
                folded += 1;
                passed.push(marking);
                let open = moves.into_iter().rev().map(|(event, next)| (next, self.guard(event)));
                stack.extend(
                    open.filter(|(_, own)| *own != Expr::False)
                        .map(|(next, own)| (next, guard.clone() & own, passed.clone())),
                );
            } else if !rests.iter().any(|(other, when)| *other == marking && *when == guard) {
                rests.push((marking, guard));
            }
        }
        Ok(rests)
    }
}
