//! The grammar of DOT: a file as the nodes and edges that Graphviz makes of it, with no meaning yet.

use std::borrow::Cow;

use hashbrown::{HashMap, HashSet};

use super::attributes::{Attribute, Attributes, Owner};
use super::scanner::{self, DOT};
use crate::cursor::Cursor;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::text::normalise;
use crate::{Error, Limit, Location, Result, Warning};

pub(super) struct Node<'a> {
    pub name: Cow<'a, str>,
    pub attributes: Attributes<'a>,
    pub line: usize,
}

pub(super) struct Edge<'a> {
    pub source: usize,
    pub target: usize,
    pub attributes: Attributes<'a>,
    pub line: usize,
}

#[derive(Default)]
pub(super) struct Graph<'a> {
    pub attributes: Attributes<'a>,
    pub nodes: Vec<Node<'a>>,
    pub edges: Vec<Edge<'a>>,
    pub warnings: Vec<Warning>,
}

/// Whether `text` starts like a graph, directed or not.
pub(super) fn starts_graph(text: &str) -> bool {
    let mut cursor = Cursor::new(text, DOT);
    cursor.eat("strict");
    cursor.eat_any(&["digraph", "graph"]).is_some()
        && (cursor.sees("{") || scanner::name(&mut cursor).is_ok() && cursor.sees("{"))
}

pub(super) fn parse<'a>(file: &'a str, text: &'a str) -> Result<Graph<'a>> {
    let mut cursor = Cursor::new(text, DOT);
    let is_strict = cursor.eat("strict");
    let mut parser = Parser {
        file,
        cursor,
        is_strict,
        graph: Graph::default(),
        subgraphs: vec![Subgraph::default()],
        nodes_by_name: HashMap::new(),
        subgraphs_by_name: HashMap::new(),
        edges_by_identity: HashMap::new(),
        judged: HashSet::new(),
        set_edges: 0,
        attribute_room: text.len() + Limit::CopiedAttributes.most(),
    };
    parser.file().map_err(|error| {
        let help = if parser.cursor.is_at_end() {
            "the file may be cut short"
        } else {
            "in a `digraph`, write each edge as `a -> b [label=\"action\"]`"
        };
        error.or_help(help).about(parser.cursor.next_token()).in_file(file, text)
    })?;
    Ok(parser.graph)
}

/// The attributes that a new node or edge starts with.
#[derive(Clone, Default)]
struct Defaults<'a> {
    node: Attributes<'a>,
    edge: Attributes<'a>,
}

/// The graph itself is the first subgraph.
const ROOT: usize = 0;

/// A subgraph with a name can be opened again, and then still has all of this.
#[derive(Default)]
struct Subgraph<'a> {
    own_defaults: Defaults<'a>,
    /// The nodes that are mentioned directly in it, perhaps several times.
    nodes: Vec<usize>,
    children: Vec<usize>,
}

/// Where a statement stands.
struct Scope<'a> {
    subgraph: usize,
    depth: usize,
    /// The subgraph's own, over those of the subgraphs around it.
    defaults: Defaults<'a>,
}

/// What stands on one side of `->`.
enum Operand {
    Node(usize),
    /// `a, b`
    List(Vec<usize>),
    Subgraph(usize),
}

struct Parser<'a> {
    file: &'a str,
    cursor: Cursor<'a>,
    is_strict: bool,
    graph: Graph<'a>,
    subgraphs: Vec<Subgraph<'a>>,
    nodes_by_name: HashMap<String, usize>,
    /// By parent and name.
    subgraphs_by_name: HashMap<(usize, Cow<'a, str>), usize>,
    /// By source, target and `key`. In a strict graph, source and target alone tell an edge.
    edges_by_identity: HashMap<(usize, usize, Option<Cow<'a, str>>), usize>,
    /// The unread attributes that have been seen, so that each gets at most one warning.
    judged: HashSet<(Owner, Cow<'a, str>)>,
    set_edges: usize,
    /// How many more bytes of attributes the nodes and edges may be given.
    attribute_room: usize,
}

impl<'a> Parser<'a> {
    fn file(&mut self) -> Result<()> {
        if self.cursor.sees("graph") {
            return Err(Error::input("this graph is undirected, but a transition has a direction")
                .with_help("write `digraph`, and `->` for each `--`"));
        }
        self.cursor.expect("digraph")?;
        if !self.cursor.sees("{") {
            scanner::name(&mut self.cursor)?;
        }
        self.body(Scope { subgraph: ROOT, depth: 0, defaults: Defaults::default() })?;
        self.cursor.eat(";");
        let end = self.cursor.expect_end();
        end.map_err(|error| error.with_help("a file holds one graph; look for a `}` too many before this"))
    }

    /// Statements in braces.
    fn body(&mut self, mut scope: Scope<'a>) -> Result<()> {
        if scope.depth > MAX_DEPTH {
            return Err(too_deep());
        }
        let owner = if scope.subgraph == ROOT { Owner::Graph } else { Owner::Subgraph };
        self.cursor.expect("{")?;
        while !self.cursor.eat("}") {
            if self.cursor.eat("graph") {
                let attributes = self.attribute_lists(owner)?;
                self.graph.attributes.set_all(&attributes);
            } else if self.cursor.eat("node") {
                let attributes = self.attribute_lists(Owner::Node)?;
                scope.defaults.node.set_all(&attributes);
                self.subgraphs[scope.subgraph].own_defaults.node.set_all(&attributes);
            } else if self.cursor.eat("edge") {
                let attributes = self.attribute_lists(Owner::Edge)?;
                scope.defaults.edge.set_all(&attributes);
                self.subgraphs[scope.subgraph].own_defaults.edge.set_all(&attributes);
            } else if !self.cursor.eat(";") {
                self.statement(&scope, owner)?;
            }
        }
        Ok(())
    }

    /// `key = value`, nodes, a subgraph, or a chain of edges.
    fn statement(&mut self, scope: &Scope<'a>, owner: Owner) -> Result<()> {
        let line = self.cursor.line();
        let first = if self.sees_subgraph() {
            self.subgraph(scope)?
        } else {
            let name = scanner::name(&mut self.cursor)?;
            if self.cursor.eat("=") {
                if let Some(attribute) = self.attribute(owner, name)? {
                    self.graph.attributes.set(attribute);
                }
                return Ok(());
            }
            self.node_list(name, line, scope)?
        };
        if self.cursor.sees("->") {
            return self.edges(first, line, scope);
        }
        let attributes = self.attribute_lists(Owner::Node)?;
        // Graphviz gives the attributes after a subgraph to none of its nodes.
        if !matches!(first, Operand::Subgraph(_)) {
            for node in self.members(&first)? {
                self.count_copy(&attributes)?;
                self.graph.nodes[node].attributes.set_all(&attributes);
            }
        }
        Ok(())
    }

    fn edges(&mut self, first: Operand, line: usize, scope: &Scope<'a>) -> Result<()> {
        let mut chain = vec![first];
        while self.cursor.eat("->") {
            chain.push(if self.sees_subgraph() {
                self.subgraph(scope)?
            } else {
                let name = scanner::name(&mut self.cursor)?;
                self.node_list(name, line, scope)?
            });
        }
        let attributes = self.attribute_lists(Owner::Edge)?;
        for pair in chain.windows(2) {
            if let [Operand::Node(source), Operand::Node(target)] = *pair {
                self.edge((source, target), &attributes, line, scope)?;
                continue;
            }
            let (sources, targets) = (self.members(&pair[0])?, self.members(&pair[1])?);
            self.count_set_edges(sources.len().saturating_mul(targets.len()))?;
            for &source in &sources {
                for &target in &targets {
                    self.edge((source, target), &attributes, line, scope)?;
                }
            }
        }
        Ok(())
    }

    /// Adds an edge, unless the statement means one that exists already.
    fn edge(
        &mut self,
        (source, target): (usize, usize),
        own: &Attributes<'a>,
        line: usize,
        scope: &Scope<'a>,
    ) -> Result<()> {
        self.count_copy(own)?;
        let key = own.get("key").map(|key| key.value.clone());
        if self.is_strict || key.is_some() {
            let identity = (source, target, key.filter(|_| !self.is_strict));
            let next = self.graph.edges.len();
            let known = *self.edges_by_identity.entry(identity).or_insert(next);
            if known != next {
                self.merge(known, own, line);
                return Ok(());
            }
        }
        self.count_copy(&scope.defaults.edge)?;
        let mut attributes = scope.defaults.edge.clone();
        attributes.set_all(own);
        self.graph.edges.push(Edge { source, target, attributes, line });
        Ok(())
    }

    /// Gives an edge the attributes of a later statement.
    fn merge(&mut self, edge: usize, later: &Attributes<'a>, line: usize) {
        let edge = &mut self.graph.edges[edge];
        let labels = [&edge.attributes, later].map(|attributes| attributes.value("label"));
        if !labels.contains(&"") && labels[0] != labels[1] {
            let cause = if self.is_strict { "the graph is `strict`" } else { "they have the same `key`" };
            let note =
                format!("this edge and that of line {} are one, with one label, as {cause}", edge.line);
            self.graph.warnings.push(Warning::new(note).at(Location::new(self.file, line)));
        }
        // A strict graph ignores a second edge that asks for a key of its own.
        if later.get("key").is_none() || later.value("key") == edge.attributes.value("key") {
            edge.attributes.set_all(later);
        }
    }

    fn sees_subgraph(&self) -> bool {
        self.cursor.sees("{") || self.cursor.sees("subgraph")
    }

    fn subgraph(&mut self, outer: &Scope<'a>) -> Result<Operand> {
        let next = self.subgraphs.len();
        let subgraph = if self.cursor.eat("subgraph") && !self.cursor.sees("{") {
            let name = scanner::name(&mut self.cursor)?;
            *self.subgraphs_by_name.entry((outer.subgraph, name)).or_insert(next)
        } else {
            next
        };
        if subgraph == next {
            self.subgraphs.push(Subgraph::default());
            self.subgraphs[outer.subgraph].children.push(subgraph);
        }
        let (mut defaults, own) = (outer.defaults.clone(), &self.subgraphs[subgraph].own_defaults);
        defaults.node.set_all(&own.node);
        defaults.edge.set_all(&own.edge);
        self.body(Scope { subgraph, depth: outer.depth + 1, defaults })?;
        Ok(Operand::Subgraph(subgraph))
    }

    fn node_list(&mut self, first: Cow<'a, str>, line: usize, scope: &Scope<'a>) -> Result<Operand> {
        let first = self.node(first, line, scope)?;
        if !self.cursor.sees(",") {
            return Ok(Operand::Node(first));
        }
        let mut nodes = vec![first];
        while self.cursor.eat(",") {
            let name = scanner::name(&mut self.cursor)?;
            nodes.push(self.node(name, line, scope)?);
        }
        Ok(Operand::List(nodes))
    }

    fn node(&mut self, name: Cow<'a, str>, line: usize, scope: &Scope<'a>) -> Result<usize> {
        // A port only says where the arrow touches the node.
        while self.cursor.eat(":") {
            scanner::name(&mut self.cursor)?;
        }
        let next = self.graph.nodes.len();
        let node = *self.nodes_by_name.entry_ref(&*normalise(&name)).or_insert(next);
        if node == next {
            self.count_copy(&scope.defaults.node)?;
            self.graph.nodes.push(Node { name, attributes: scope.defaults.node.clone(), line });
        }
        if scope.subgraph != ROOT {
            self.subgraphs[scope.subgraph].nodes.push(node);
        }
        Ok(node)
    }

    fn members(&mut self, operand: &Operand) -> Result<Vec<usize>> {
        let mut waiting = match operand {
            Operand::Node(node) => return Ok(vec![*node]),
            Operand::List(nodes) => return Ok(nodes.clone()),
            Operand::Subgraph(subgraph) => vec![*subgraph],
        };
        let mut members = Vec::new();
        while let Some(subgraph) = waiting.pop() {
            let Subgraph { nodes, children, .. } = &self.subgraphs[subgraph];
            members.extend(nodes);
            waiting.extend(children);
            // Listing the members counts towards the limit, since a large subgraph can be named many times.
            self.count_set_edges(nodes.len() + children.len())?;
        }
        members.sort_unstable();
        members.dedup();
        Ok(members)
    }

    fn count_set_edges(&mut self, more: usize) -> Result<()> {
        Limit::SetEdges.spend(&mut self.set_edges, more)
    }

    fn count_copy(&mut self, attributes: &Attributes) -> Result<()> {
        self.attribute_room = self
            .attribute_room
            .checked_sub(attributes.bytes())
            .ok_or_else(|| Limit::CopiedAttributes.reached())?;
        Ok(())
    }

    fn attribute_lists(&mut self, owner: Owner) -> Result<Attributes<'a>> {
        let mut attributes = Attributes::default();
        while self.cursor.eat("[") {
            while !self.cursor.eat("]") {
                let key = scanner::name(&mut self.cursor)?;
                self.cursor.expect("=")?;
                if let Some(attribute) = self.attribute(owner, key)? {
                    attributes.set(attribute);
                }
                if !self.cursor.eat(",") {
                    self.cursor.eat(";");
                }
            }
        }
        Ok(attributes)
    }

    /// Reads the value of `key`, and returns the attribute if it may have a meaning.
    fn attribute(&mut self, owner: Owner, key: Cow<'a, str>) -> Result<Option<Attribute<'a>>> {
        let (line, is_html) = (self.cursor.line(), self.cursor.sees("<"));
        let value = scanner::name(&mut self.cursor)?;
        if let Some(key) = owner.meaningful_key(&key) {
            return Ok(Some(Attribute { key, value, is_html, line }));
        }
        if !value.is_empty() && self.judged.insert((owner, key.clone())) {
            let here = Location::new(self.file, line);
            let warning = owner.judge_unread(&key).map_err(|error| error.about(&key).at(here.clone()))?;
            self.graph.warnings.extend(warning.map(|warning| warning.at(here)));
        }
        Ok(None)
    }
}
