//! GraphWalker JSON. All its models make one component, since a walk is in one vertex at a time.
//!
//! An edge's name is its action, and an edge with no name is `tau`. From a vertex with a
//! `sharedState`, a walk may go on from any vertex that has the same.

mod file;
mod script;

use hashbrown::{HashMap, HashSet};

use super::source::{Source, after_comments};
use super::{Reader, Syntax};
use crate::features::Expr;
use crate::model::compose::{Component, Extent, Network, Rule, Term};
use crate::model::outline::Written;
use crate::model::{Action, ActionKind, Model, ModelBuilder};
use crate::text::nearest;
use crate::{Error, Location, Result, Warning};
use file::{Element, Graph, given};
use script::Script;

pub(super) const SYNTAX: Syntax = Syntax {
    name: "graphwalker",
    extensions: &["json"],
    recognises: |head| after_comments(head).starts_with('{') && head.contains("\"models\""),
    read,
};

type Updates = Vec<(usize, Term)>;

fn read(source: Source, reader: &Reader) -> Result<Model> {
    let (name, text) = (source.name(), source.text()?);
    let mut builder = ModelBuilder::empty(&name);
    let mut graphs = file::parse(&name, &text, &mut builder.warnings)?;
    graphs.iter_mut().for_each(|graph| drop_blocked(graph, &name, &mut builder.warnings));
    let mut walk = Walk { name: &name, graphs: &graphs, ..Walk::default() };
    walk.learn_types();
    graphs.iter().enumerate().try_for_each(|(at, graph)| walk.vertices(at, graph))?;
    graphs.iter().enumerate().try_for_each(|(at, graph)| walk.edges(at, graph))?;
    walk.share_states();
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
    let gone: Vec<_> =
        graph.vertices.extract_if(.., |vertex| vertex.is_blocked()).map(|vertex| vertex.id).collect();
    graph.edges.retain(|edge| {
        !edge.is_blocked() && !gone.contains(&edge.source_vertex_id) && !gone.contains(&edge.target_vertex_id)
    });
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
    script: Script,
    network: Network,
    vertices: Vec<Vertex<'a>>,
    /// The vertices' names, made distinct, and then the place before the first step if there is one.
    places: Vec<String>,
    taken: HashSet<String>,
    /// By model and id: a vertex's place, and an edge's rule.
    vertex_ids: HashMap<(usize, &'a str), usize>,
    edge_ids: HashMap<(usize, &'a str), Rule>,
}

impl<'a> Walk<'a> {
    fn at(&self, element: &Element) -> Location {
        Location::new(self.name, element.line)
    }

    fn enter(&mut self, model: usize) {
        let name = given(&self.graphs[model].own.name);
        let namesakes = self.graphs.iter().filter(|graph| given(&graph.own.name) == name).count();
        self.script.owner = match name {
            _ if self.graphs.len() == 1 => String::new(),
            Some(name) if namesakes == 1 && name != "global" => format!("{name}."),
            _ => format!("{}#{}.", name.unwrap_or("model"), model + 1),
        };
    }

    /// A variable may be read before the script that gives it a type. Mistakes are reported later.
    fn learn_types(&mut self) {
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, self.script.variable_count()) != known {
            for (at, graph) in self.graphs.iter().enumerate() {
                self.enter(at);
                let elements = std::iter::once(&graph.own).chain(&graph.vertices).chain(&graph.edges);
                let statements =
                    elements.flat_map(Element::actions).flat_map(|script| script.split_inclusive(';'));
                statements.for_each(|statement| _ = self.script.actions(&[statement.into()]));
            }
        }
    }

    fn updates(&mut self, element: &Element) -> Result<Updates> {
        self.script.actions(element.actions()).map_err(|error| error.at(self.at(element)))
    }

    fn add_place(&mut self, name: String) -> usize {
        let mut spellings =
            std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}#{number}")));
        self.places.extend(spellings.find(|spelling| self.taken.insert(spelling.clone())));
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
    fn share_states(&mut self) {
        let shared = self.vertices.iter().enumerate();
        let shared: Vec<_> =
            shared.filter_map(|(at, vertex)| Some((at, given(&vertex.element.shared_state)?))).collect();
        let own = self.network.rules.clone();
        for &(target, name) in &shared {
            let (edges, updates) = (
                Vec::from_iter(own.iter().filter(|rule| rule.source == target)),
                self.vertices[target].on_entry.clone(),
            );
            for &(source, _) in shared.iter().filter(|other| other.1 == name && other.0 != target) {
                if updates.is_empty() {
                    self.network.rules.extend(edges.iter().map(|&rule| Rule { source, ..rule.clone() }));
                } else {
                    let jump = self.step(source, &Action::new("tau"), target);
                    self.network.rules.push(Rule {
                        updates: updates.clone(),
                        kind: ActionKind::Internal,
                        ..jump
                    });
                }
            }
        }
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
