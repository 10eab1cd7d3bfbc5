//! GraphWalker JSON. All its models make one component, since a walk is in one vertex at a time.
//!
//! An edge's name is its action, and an edge with no name is `tau`. From a vertex with a
//! `sharedState`, a walk may go on from any vertex that has the same.

mod file;
mod script;

use hashbrown::{HashMap, HashSet};

use super::scan::after_comments;
use super::source::Source;
use super::{Reader, Syntax};
use crate::features::Expr;
use crate::model::compose::{Component, Extent, Network, Rule, Term};
use crate::model::outline::Written;
use crate::model::{Action, Model, ModelBuilder};
use crate::text::{grouped, nearest};
use crate::{Error, Location, Result, Warning};
use file::{Element, Graph, given};
use script::Script;

pub(super) const SYNTAX: Syntax = Syntax {
    name: "graphwalker",
    extensions: &["json"],
    recognises: |head| after_comments(head).starts_with('{') && head.contains("\"models\""),
    read,
};

/// The most steps that shared vertices may take over from each other.
const MAX_SHARED_STEPS: usize = 2_000_000;

type Updates = Vec<(usize, Term)>;

fn read(source: Source, reader: &Reader) -> Result<Model> {
    let (name, text) = (source.name(), source.text()?);
    let mut builder = ModelBuilder::empty(&name);
    let mut graphs = file::parse(&name, &text, &mut builder.warnings)?;
    graphs.iter_mut().for_each(|graph| drop_blocked(graph, &name, &mut builder.warnings));
    let mut walk = Walk { name: &name, graphs: &graphs, owners: owners(&graphs), ..Walk::default() };
    walk.learn_types();
    graphs.iter().enumerate().try_for_each(|(at, graph)| walk.vertices(at, graph))?;
    graphs.iter().enumerate().try_for_each(|(at, graph)| walk.edges(at, graph))?;
    walk.share_states()?;
    let checks: Vec<_> =
        walk.vertices.iter().map(|vertex| given(&vertex.element.name).map(String::from)).collect();
    let network = walk.start(&mut builder.warnings)?;
    builder.features = reader.features.clone();
    let extent = match (reader.partial, reader.replays) {
        (false, _) => Extent::Whole,
        (true, false) => Extent::Coverage,
        (true, true) => Extent::Limit,
    };
    let mut model = network.compile(builder, &crate::features::Scope::all(), &reader.limits, extent)?;
    if let Some(outline) = &mut model.outline {
        (outline.state_count, outline.checks) = (checks.len(), checks);
    }
    Ok(model)
}

/// GraphWalker leaves out what is marked as blocked, and so the edges of a blocked vertex.
fn drop_blocked(graph: &mut Graph, file: &str, warnings: &mut Vec<Warning>) {
    for element in graph.vertices.iter().chain(&graph.edges).filter(|element| element.is_blocked()) {
        let note = format!("`{}` is blocked, and is left out", title(element));
        warnings.push(Warning::new(note).at(Location::new(file, element.line)));
    }
    let gone: HashSet<_> =
        graph.vertices.extract_if(.., |vertex| vertex.is_blocked()).filter_map(|vertex| vertex.id).collect();
    let is_gone = |end: &Option<String>| end.as_ref().is_some_and(|id| gone.contains(id));
    graph.edges.retain(|edge| {
        !edge.is_blocked() && !is_gone(&edge.source_vertex_id) && !is_gone(&edge.target_vertex_id)
    });
}

/// What the names of each model's vertices and variables start with.
fn owners(graphs: &[Graph]) -> Vec<String> {
    let mut namesakes = HashMap::<_, usize>::new();
    graphs.iter().for_each(|graph| *namesakes.entry(given(&graph.own.name)).or_default() += 1);
    let owners = graphs.iter().zip(1..).map(|(graph, number)| match given(&graph.own.name) {
        _ if graphs.len() == 1 => String::new(),
        Some(name) if namesakes[&Some(name)] == 1 && name != "global" => format!("{name}."),
        name => format!("{}#{number}.", name.unwrap_or("model")),
    });
    owners.collect()
}

fn title(element: &Element) -> &str {
    given(&element.name).or(given(&element.id)).unwrap_or("unnamed")
}

struct Vertex<'a> {
    element: &'a Element,
    on_entry: Updates,
}

#[derive(Default)]
struct Walk<'a> {
    name: &'a str,
    graphs: &'a [Graph],
    owners: Vec<String>,
    script: Script,
    network: Network,
    vertices: Vec<Vertex<'a>>,
    /// The vertices' names, made distinct, and then the place before the first step if there is one.
    places: Vec<String>,
    /// Each of those, with the last number that was put after it.
    taken: HashMap<String, usize>,
    /// By model and id: a vertex's place, and an edge's rule.
    vertex_ids: HashMap<(usize, &'a str), usize>,
    edge_ids: HashMap<(usize, &'a str), Rule>,
}

impl<'a> Walk<'a> {
    fn at(&self, element: &Element) -> Location {
        Location::new(self.name, element.line)
    }

    fn enter(&mut self, model: usize) {
        self.script.owner.clone_from(&self.owners[model]);
    }

    /// A variable may be read before the script that gives it a type. Mistakes are reported later.
    fn learn_types(&mut self) {
        let mut waiting = Vec::new();
        for (at, graph) in self.graphs.iter().enumerate() {
            let elements = std::iter::once(&graph.own).chain(&graph.vertices).chain(&graph.edges);
            let statements =
                elements.flat_map(Element::actions).flat_map(|script| script.split_inclusive(';'));
            waiting.extend(statements.map(|statement| (at, statement)));
        }
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, self.script.variable_count()) != known {
            waiting.retain(|&(at, statement)| {
                self.enter(at);
                !self.script.learn(statement)
            });
            // What is left needs what came later.
            waiting.reverse();
        }
    }

    fn updates(&mut self, element: &Element) -> Result<Updates> {
        self.script.actions(element.actions()).map_err(|error| error.at(self.at(element)))
    }

    fn add_place(&mut self, name: String) -> usize {
        let mut spelling = name.clone();
        while self.taken.try_insert(spelling.clone(), 1).is_err() {
            let number = self.taken.entry_ref(&name).or_default();
            *number += 1;
            spelling = format!("{name}#{number}");
        }
        self.places.push(spelling);
        self.places.len() - 1
    }

    fn vertices(&mut self, model: usize, graph: &'a Graph) -> Result<()> {
        self.enter(model);
        for element in &graph.vertices {
            let place = self.add_place([&self.script.owner, title(element)].concat());
            if given(&element.id).is_some_and(|id| self.vertex_ids.insert((model, id), place).is_some()) {
                let message =
                    format!("a second vertex has the id `{}`", given(&element.id).unwrap_or_default());
                return Err(Error::input(message).with_help("give each its own").at(self.at(element)));
            }
            let on_entry = self.updates(element)?;
            self.vertices.push(Vertex { element, on_entry });
        }
        Ok(())
    }

    fn vertex(&self, model: usize, id: &str, user: &Element) -> Result<usize> {
        self.vertex_ids.get(&(model, id)).copied().ok_or_else(|| {
            let near = nearest(id, self.graphs[model].vertices.iter().filter_map(|vertex| given(&vertex.id)));
            let help = near
                .map_or("name an element of the same model".into(), |near| format!("did you mean `{near}`?"));
            Error::input(format!("`{}` names the unknown vertex `{id}`", title(user)))
                .with_help(help)
                .at(self.at(user))
        })
    }

    fn edges(&mut self, model: usize, graph: &'a Graph) -> Result<()> {
        self.enter(model);
        for edge in &graph.edges {
            let source = match given(&edge.source_vertex_id).map(|id| self.vertex(model, id, edge)) {
                // A first edge may still name the `Start` vertex of the drawing that it came from.
                Some(Err(_))
                    if given(&edge.id).is_some_and(|id| given(&graph.own.start_element_id) == Some(id)) =>
                {
                    None
                }
                source => source.transpose()?,
            };
            let target = self.vertex(model, given(&edge.target_vertex_id).unwrap_or_default(), edge)?;
            let guard = self.script.guard(given(&edge.guard).unwrap_or_default());
            let condition = guard.map_err(|error| error.at(self.at(edge)))?;
            let updates = [self.updates(edge)?, self.vertices[target].on_entry.clone()].concat();
            let action = Action::new(given(&edge.name).unwrap_or("tau"));

            let from = source.map_or("(start)", |source| &self.places[source]);
            let mut written = Written::new(from, action.label(), &self.places[target]);
            let ends = source.into_iter().chain([target]).map(|end| self.vertices[end].element);
            let tags = ends.chain([edge]).flat_map(|element| element.requirements.iter().flatten());
            written.requirements = tags.filter(|tag| !tag.trim().is_empty()).cloned().collect();
            written.weight = edge.weight.filter(|&weight| weight > 0.0);
            let origin = Some(self.network.add_written(self.at(edge), written));

            let rule =
                Rule { condition, updates, origin, ..self.step(source.unwrap_or_default(), &action, target) };
            self.network.rules.extend(source.map(|_| rule.clone()));
            self.edge_ids.extend(given(&edge.id).map(|id| ((model, id), rule)));
        }
        Ok(())
    }

    /// With one component nothing synchronises, so each rule may have a channel of its own.
    fn step(&mut self, source: usize, action: &Action, target: usize) -> Rule {
        self.network.channels.push(action.name().into());
        let (channel, kind) = (self.network.channels.len() - 1, action.kind());
        let (arguments, updates) = Default::default();
        Rule {
            component: 0,
            source,
            target,
            channel,
            kind,
            arguments,
            condition: Term::TRUE,
            updates,
            origin: None,
        }
    }

    /// Lets each shared vertex take the others' edges. A jump that runs actions is a `tau` of its own.
    fn share_states(&mut self) -> Result<()> {
        let (mut sharers, mut own) = (HashMap::<_, Vec<_>>::new(), vec![Vec::new(); self.vertices.len()]);
        let shared = Vec::from_iter(self.vertices.iter().map(|vertex| given(&vertex.element.shared_state)));
        shared.iter().enumerate().for_each(|(at, name)| sharers.entry(*name).or_default().push(at));
        self.network.rules.iter().enumerate().for_each(|(at, rule)| own[rule.source].push(at));
        let (targets, mut steps) = (shared.iter().enumerate().filter(|(_, name)| name.is_some()), 0);
        for (target, name) in targets.clone() {
            steps += (sharers[name].len() - 1) * own[target].len().max(1);
            if steps > MAX_SHARED_STEPS {
                let most = grouped(MAX_SHARED_STEPS);
                let message = format!("reached the limit of {most} steps from shared vertices");
                return Err(Error::limit("shared-steps", message)
                    .with_help("let fewer vertices have the same `sharedState`")
                    .at(self.at(self.vertices[target].element)));
            }
        }
        for (target, name) in targets {
            let updates = self.vertices[target].on_entry.clone();
            for &source in sharers[name].iter().filter(|&&source| source != target) {
                if updates.is_empty() {
                    let rules = &mut self.network.rules;
                    own[target].iter().for_each(|&at| rules.push(Rule { source, ..rules[at].clone() }));
                } else {
                    let jump = self.step(source, &Action::new("tau"), target);
                    self.network.rules.push(Rule { updates: updates.clone(), ..jump });
                }
            }
        }
        Ok(())
    }

    fn first_place(&mut self, warnings: &mut Vec<Warning>) -> Result<usize> {
        let starts = self.graphs.iter().enumerate();
        let starts = starts.filter_map(|(at, graph)| Some((at, given(&graph.own.start_element_id)?)));
        // Studio may write the start element into every model, not just the one that has it.
        let is_foreign =
            |start: &_| !self.vertex_ids.contains_key(start) && !self.edge_ids.contains_key(start);
        let Some((model, id)) = starts.min_by_key(is_foreign) else {
            let first = self.vertices.first().ok_or_else(|| {
                let help = "a GraphWalker file has `models`, each with `vertices` and `edges`";
                Error::input("the model is empty: it has no vertex")
                    .with_help(help)
                    .at(Location::new(self.name, 1))
            })?;
            let note =
                format!("there is no start element, so the first vertex is used: `{}`", self.places[0]);
            warnings.push(Warning::new(note).at(self.at(first.element)));
            return Ok(0);
        };
        let Some(first) = self.edge_ids.remove(&(model, id)) else {
            return self.vertex(model, id, &self.graphs[model].own);
        };
        let source = self.add_place("(start)".into());
        self.network.rules.push(Rule { source, ..first });
        Ok(source)
    }

    /// Finishes the network. The models' own actions, and the first vertex's, run before any step.
    fn start(mut self, warnings: &mut Vec<Warning>) -> Result<Network> {
        let (initial, mut setup) = (self.first_place(warnings)?, Vec::new());
        for (at, graph) in self.graphs.iter().enumerate() {
            self.enter(at);
            setup.push((self.at(&graph.own), self.updates(&graph.own)?));
        }
        setup
            .extend(self.vertices.get(initial).map(|first| (self.at(first.element), first.on_entry.clone())));
        let mut network = self.network;
        (network.variables, network.symbols) = self.script.finish();
        let mut values: Vec<_> = network.variables.iter().map(|variable| variable.initial).collect();
        for (place, updates) in setup {
            for (variable, term) in updates {
                values[variable] = term.evaluate(&values).map_err(|error| error.at(place.clone()))?;
                network.variables[variable].initial = values[variable];
            }
        }
        network.components.push(Component {
            name: String::new(),
            presence: Expr::True,
            states: self.places,
            initial,
        });
        Ok(network)
    }
}
