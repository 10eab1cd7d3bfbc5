//! GraphWalker JSON. All its models make one component, since a walk is in one vertex at a time.
//!
//! An edge's name is its action, and an edge with no name is `tau`.

mod file;
mod jumps;
mod requirements;
mod script;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::distinct::once_each;
use crate::formats::syntax::scan::after_comments;
use crate::formats::syntax::source::Source;
use crate::formats::syntax::{Options, Syntax};
use crate::model::compose::{Component, Network, Rule, Update};
use crate::model::outline::Written;
use crate::model::{Action, Model, ModelBuilder, OriginId};
use crate::text::nearest;
use crate::{Error, Location, Result, Warning};
use file::{Element, Graph, given};
use requirements::Marked;
use script::{Guard, Scope, Script};

pub(in crate::formats) const SYNTAX: Syntax = Syntax {
    name: "graphwalker",
    extensions: &["json"],
    recognises: |head| after_comments(head).starts_with('{') && head.contains("\"models\""),
    read,
};

type Updates = Vec<Update>;

fn read(source: Source, options: &Options) -> Result<Model> {
    let (name, text) = (source.name(), source.text()?);
    let mut builder = ModelBuilder::empty(&name);
    let mut graphs = file::parse(&name, &text, &mut builder.warnings)?;
    let blocked =
        Vec::from_iter(graphs.iter_mut().flat_map(|graph| drop_blocked(graph, &name, &mut builder.warnings)));
    let mut walk = Walk { name: &name, graphs: &graphs, owners: owners(&graphs), ..Walk::default() };
    walk.learn_types();
    graphs.iter().enumerate().try_for_each(|(at, graph)| walk.vertices(at, graph))?;
    graphs.iter().enumerate().try_for_each(|(at, graph)| walk.edges(at, graph))?;
    walk.share_states()?;
    let checks: Vec<_> =
        walk.vertices.iter().map(|vertex| given(&vertex.element.name).map(String::from)).collect();
    let initial = walk.first_place(options, &mut builder)?;
    builder.marks = walk.marks(initial, &blocked);
    let landings = std::mem::take(&mut walk.landings);
    let network = walk.finish(initial)?;
    builder.features = options.features.clone();
    let mut model = network.into_model(builder)?;
    if let Some(outline) = model.outline.as_mut().map(Arc::make_mut) {
        (outline.state_count, outline.checks) = (checks.len(), checks);
        outline.landings = landings;
    }
    Ok(model)
}

/// GraphWalker leaves out what is marked as blocked, and so the edges of a blocked vertex. Returns all of those.
fn drop_blocked(graph: &mut Graph, file: &str, warnings: &mut Vec<Warning>) -> Vec<Element> {
    for element in graph.vertices.iter().chain(&graph.edges).filter(|element| element.is_blocked()) {
        let note = format!("`{}` is blocked, and is left out", title(element));
        warnings.push(Warning::new(note).at(Location::new(file, element.line)));
    }
    let mut dropped = Vec::from_iter(graph.vertices.extract_if(.., |vertex| vertex.is_blocked()));
    let gone: HashSet<_> = dropped.iter().filter_map(|vertex| vertex.id.clone()).collect();
    let is_gone = |end: &Option<String>| end.as_ref().is_some_and(|id| gone.contains(id));
    dropped.extend(graph.edges.extract_if(.., |edge| {
        edge.is_blocked() || is_gone(&edge.source_vertex_id) || is_gone(&edge.target_vertex_id)
    }));
    dropped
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
    model: usize,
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
    /// By a place and an edge: the vertex on which a walk has landed if it takes that edge from there.
    landings: HashMap<(usize, OriginId), usize>,
    /// How many steps the jumps have added.
    jump_steps: usize,
    marked: Marked<'a>,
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
            for script in elements.flat_map(Element::actions) {
                let scope = Scope::of(script);
                waiting.extend(script.split_inclusive(';').map(|statement| (at, scope, statement)));
            }
        }
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, self.script.variable_count()) != known {
            waiting.retain(|&(at, scope, statement)| {
                self.enter(at);
                !self.script.learn(statement, scope)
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
            self.vertices.push(Vertex { model, element, on_entry });
        }
        Ok(())
    }

    fn vertex(&self, model: usize, id: &str, user: &Element) -> Result<usize> {
        self.vertex_ids.get(&(model, id)).copied().ok_or_else(|| self.unknown_vertex(model, id, user))
    }

    fn unknown_vertex(&self, model: usize, id: &str, user: &Element) -> Error {
        let near = nearest(id, self.graphs[model].vertices.iter().filter_map(|vertex| given(&vertex.id)));
        let help =
            near.map_or("name an element of the same model".into(), |near| format!("did you mean `{near}`?"));
        Error::input(format!("`{}` names the unknown vertex `{id}`", title(user)))
            .about(id)
            .with_help(help)
            .at(self.at(user))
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
            // An edge from nowhere can only be the first, whose guard is not evaluated.
            let guard = given(&edge.guard).filter(|_| source.is_some()).unwrap_or_default();
            let Guard { condition, conjuncts, wording } =
                self.script.guard(guard).map_err(|error| error.at(self.at(edge)))?;
            let updates = [self.updates(edge)?, self.vertices[target].on_entry.clone()].concat();
            let action = Action::new(given(&edge.name).unwrap_or("tau"));

            let from = source.map_or("(start)", |source| &self.places[source]);
            let mut written = Written::new(from, action.label(), &self.places[target]);
            let ends = source.into_iter().chain([target]).map(|end| self.vertices[end].element);
            let ids = ends.chain([edge, &graph.own]).flat_map(Element::requirements);
            written.requirements = once_each(ids).map(String::from).collect();
            written.updates =
                edge.actions().iter().map(|it| it.trim().trim_end_matches(';').into()).collect();
            written.weight = edge.weight.filter(|&weight| weight > 0.0);
            let origin = self.network.add_written(self.at(edge), written, wording);
            self.marked.add_edge(edge, origin, model, source.into_iter().chain([target]));

            let step = self.step(source.unwrap_or_default(), &action, target);
            let rule = Rule { condition, conjuncts, updates, origin: Some(origin), ..step };
            self.network.rules.extend(source.map(|_| rule.clone()));
            self.edge_ids.extend(given(&edge.id).map(|id| ((model, id), rule)));
        }
        Ok(())
    }

    /// With one component nothing synchronises, so each rule may have a channel of its own.
    fn step(&mut self, source: usize, action: &Action, target: usize) -> Rule {
        self.network.channels.push(action.name().into());
        Rule::new(0, [source, target], self.network.channels.len() - 1, action.kind())
    }

    /// Finishes the network. The models' own actions, and the first vertex's, run before any step.
    fn finish(mut self, initial: usize) -> Result<Network> {
        let mut setup = Vec::new();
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
            for update in updates {
                let variable = update.writes().start;
                values[variable] = update.value.evaluate(&values).map_err(|error| error.at(place.clone()))?;
                network.variables[variable].initial = values[variable];
            }
        }
        network.components.push(Component { initial, ..Component::new(String::new(), self.places) });
        Ok(network)
    }
}
