//! How a walk gets to a vertex without an edge: from a shared vertex of another model, or at the start.
//!
//! A jump is no step that a test could take or see. So the place that it leaves takes over the
//! edges of the vertex that it lands on. Only a jump that runs actions is a `tau` of its own.

use hashbrown::{HashMap, HashSet};

use super::file::{Element, given};
use super::script::Scope;
use super::{Walk, title};
use crate::formats::syntax::Options;
use crate::model::compose::{Rule, Term};
use crate::model::{Action, ModelBuilder};
use crate::{Error, Limit, Location, Result, Setting, Warning};

/// A model that has a start element of its own.
struct Start {
    model: usize,
    element: StartElement,
}

enum StartElement {
    Vertex(usize),
    Edge(Rule),
}

impl Walk<'_> {
    /// For each vertex, the positions of the rules that leave it.
    fn rules_by_source(&self) -> Vec<Vec<usize>> {
        let mut rules = vec![Vec::new(); self.vertices.len()];
        for (at, rule) in self.network.rules.iter().enumerate() {
            rules[rule.source].push(at);
        }
        rules
    }

    /// Lets a walk at `source` go on from the vertex `target`, which has these `rules`.
    fn jump(&mut self, source: usize, target: usize, rules: &[usize]) {
        let updates = self.vertices[target].on_entry.clone();
        let place = if updates.is_empty() { source } else { target };
        for &at in rules {
            let rule = &self.network.rules[at];
            if let Some(origin) = rule.origin {
                let landing = self.landings.get(&(target, origin)).copied().unwrap_or(target);
                self.landings.entry((place, origin)).or_insert(landing);
            }
            if updates.is_empty() {
                self.network.rules.push(Rule { source, ..rule.clone() });
            }
        }
        if !updates.is_empty() {
            let step = self.step(source, &Action::new("tau"), target);
            self.network.rules.push(Rule { updates, ..step });
        }
    }

    /// Adds the jumps between vertices that have the same `sharedState`.
    pub(super) fn share_states(&mut self) -> Result<()> {
        let mut groups = HashMap::<_, Vec<_>>::new();
        for (at, vertex) in self.vertices.iter().enumerate() {
            if let Some(name) = given(&vertex.element.shared_state) {
                groups.entry(name).or_default().push(at);
            }
        }
        let own_rules = self.rules_by_source();
        for (target, rules) in own_rules.iter().enumerate() {
            let element = self.vertices[target].element;
            let Some(group) = given(&element.shared_state).map(|name| &groups[name]) else { continue };
            self.count_jump_steps((group.len() - 1) * rules.len().max(1), element)?;
            // A jump goes only to another model, but a second one may lead straight back. Where the
            // first one runs actions, it is a step of its own, and the second starts from there.
            let model = self.vertices[target].model;
            let can_come_back =
                group.iter().map(|&at| (&self.vertices[at], &own_rules[at])).any(|(via, rules)| {
                    let can_land = given(&via.element.name).is_some() || !rules.is_empty();
                    via.model != model && via.on_entry.is_empty() && can_land
                });
            for &source in group {
                if source != target && (self.vertices[source].model != model || can_come_back) {
                    self.jump(source, target, rules);
                }
            }
        }
        Ok(())
    }

    /// Where a walk is before its first step. From there it can start each model that has a start element.
    pub(super) fn first_place(&mut self, options: &Options, builder: &mut ModelBuilder) -> Result<usize> {
        let starts = self.start_elements(&mut builder.warnings)?;
        let (at_reset, in_turn) = self.split_starts(starts);
        let rules = self.rules_by_source();
        let mut waiting: HashSet<_> = in_turn.iter().map(|start| start.model).collect();
        for start in &in_turn {
            for source in 0..self.vertices.len() {
                if !waiting.contains(&self.vertices[source].model) {
                    self.begin(source, start, &rules)?;
                }
            }
            waiting.remove(&start.model);
        }
        match at_reset[..] {
            [] => self.unmarked_start(options, builder),
            [Start { element: StartElement::Vertex(only), .. }] => Ok(only),
            _ => {
                let source = self.add_place("(start)".into());
                at_reset.iter().try_for_each(|start| self.begin(source, start, &rules))?;
                Ok(source)
            }
        }
    }

    /// GraphWalker walks its models one after the other. Independent ones get shorter tests if each
    /// starts after a reset. But if global variables are all that links a model to the others, the
    /// order matters. Returns the starts after a reset, and those that wait for the earlier models.
    fn split_starts(&self, starts: Vec<Start>) -> (Vec<Start>, Vec<Start>) {
        let first = starts.first().map(|start| start.model);
        let could_wait = |start: &Start| {
            let mut vertices = self.graphs[start.model].vertices.iter();
            Some(start.model) != first && vertices.all(|vertex| given(&vertex.shared_state).is_none())
        };
        let uses_globals = |start: &Start| {
            let graph = &self.graphs[start.model];
            let elements = graph.vertices.iter().chain(&graph.edges);
            let mut scripts = elements.flat_map(|element| element.actions().iter().chain(&element.guard));
            scripts.any(|script| Scope::of(script) == Scope::Global)
        };
        let order_matters = starts.iter().any(|start| could_wait(start) && uses_globals(start));
        starts.into_iter().partition(|start| !(order_matters && could_wait(start)))
    }

    /// Lets a walk at `source` go on with a start element.
    fn begin(&mut self, source: usize, start: &Start, rules: &[Vec<usize>]) -> Result<()> {
        let steps = match &start.element {
            StartElement::Vertex(vertex) => {
                self.jump(source, *vertex, &rules[*vertex]);
                rules[*vertex].len()
            }
            // GraphWalker takes the first edge without asking its guard.
            StartElement::Edge(rule) => {
                let conjuncts = vec![Term::TRUE; rule.conjuncts.len()];
                self.network.rules.push(Rule { source, condition: Term::TRUE, conjuncts, ..rule.clone() });
                1
            }
        };
        self.count_jump_steps(steps.max(1), &self.graphs[start.model].own)
    }

    fn count_jump_steps(&mut self, more: usize, cause: &Element) -> Result<()> {
        Limit::SharedSteps.spend(&mut self.jump_steps, more).map_err(|limit| limit.at(self.at(cause)))
    }

    fn start_elements(&self, warnings: &mut Vec<Warning>) -> Result<Vec<Start>> {
        let (mut starts, mut own, mut foreign) = (Vec::new(), HashSet::new(), Vec::new());
        for (model, graph) in self.graphs.iter().enumerate() {
            let Some(id) = given(&graph.own.start_element_id) else { continue };
            let element = match (self.edge_ids.get(&(model, id)), self.vertex_ids.get(&(model, id))) {
                (Some(rule), _) => StartElement::Edge(rule.clone()),
                (None, Some(&vertex)) => StartElement::Vertex(vertex),
                (None, None) => {
                    foreign.push((model, id));
                    continue;
                }
            };
            starts.push(Start { model, element });
            own.insert(id);
        }
        // Studio may write the start element into every model, not just the one that has it.
        for (model, id) in foreign.into_iter().filter(|(_, id)| !own.contains(id)) {
            let graph = &self.graphs[model].own;
            if starts.is_empty() {
                return Err(self.unknown_vertex(model, id, graph));
            }
            let note = format!("`{}` has no element `{id}`, so no walk starts in it", title(graph));
            warnings.push(Warning::new(note).at(self.at(graph)));
        }
        Ok(starts)
    }

    /// The vertex that the user names, or else the first.
    fn unmarked_start(&self, options: &Options, builder: &mut ModelBuilder) -> Result<usize> {
        let first = self.vertices.first().ok_or_else(|| {
            Error::input("the model is empty: it has no vertex")
                .with_help("a GraphWalker file has `models`, each with `vertices` and `edges`")
                .at(Location::new(self.name, 1))
        })?;
        let names = self.vertices.iter().zip(&self.places).enumerate().flat_map(|(at, (vertex, place))| {
            [Some(place.as_str()), given(&vertex.element.name), given(&vertex.element.id)]
                .into_iter()
                .flatten()
                .map(move |name| (name, at))
        });
        if let Some(vertex) = options.given_initial(names, builder)? {
            return Ok(vertex);
        }
        let note = format!(
            "there is no start element, so the first vertex is used: `{}`; {} names another",
            self.places[0],
            Setting::Initial
        );
        builder.warnings.push(Warning::new(note).at(self.at(first.element)));
        Ok(0)
    }
}
