//! Graphviz's DOT language, as nodes and edges with attributes, and with no meaning yet.

use std::borrow::Cow;

use hashbrown::HashMap;

use crate::formats::scan::after_token;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::text::unquote;
use crate::{Error, Location, Result};

/// The attributes that may have a meaning. Each node and edge has a copy of its defaults.
const KEPT: [&str; 5] = ["FM", "initial", "label", "shape", "style"];

#[derive(Clone, Debug)]
pub(super) struct Attribute<'a> {
    key: Cow<'a, str>,
    pub value: Cow<'a, str>,
    pub is_html: bool,
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Attributes<'a>(Vec<Attribute<'a>>);

impl<'a> Attributes<'a> {
    /// The last setting wins, as in Graphviz.
    fn set(&mut self, attribute: Attribute<'a>) {
        if KEPT.iter().any(|key| attribute.key.eq_ignore_ascii_case(key)) {
            self.0.retain(|own| !own.key.eq_ignore_ascii_case(&attribute.key));
            self.0.push(attribute);
        }
    }

    pub fn get(&self, key: &str) -> Option<&Attribute<'a>> {
        debug_assert!(KEPT.contains(&key));
        self.0.iter().find(|attribute| attribute.key.eq_ignore_ascii_case(key))
    }

    pub fn is(&self, key: &str, value: &str) -> bool {
        self.get(key).is_some_and(|attribute| attribute.value.eq_ignore_ascii_case(value))
    }
}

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
    pub is_strict: bool,
    pub attributes: Attributes<'a>,
    pub nodes: Vec<Node<'a>>,
    pub edges: Vec<Edge<'a>>,
}

#[derive(Clone, Default)]
struct Defaults<'a> {
    node: Attributes<'a>,
    edge: Attributes<'a>,
}

pub(super) struct Parser<'a> {
    file: &'a str,
    /// Starts with no blank and no comment.
    rest: &'a str,
    line: usize,
    graph: Graph<'a>,
    nodes: HashMap<Cow<'a, str>, usize>,
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.' || !(c.is_ascii() || c.is_whitespace())
}

impl<'a> Parser<'a> {
    pub fn new(file: &'a str, text: &'a str) -> Self {
        let mut parser = Self { file, rest: text, line: 1, graph: Graph::default(), nodes: HashMap::new() };
        parser.take(0);
        parser
    }

    /// Reads up to the opening brace.
    pub fn header(&mut self) -> Result<()> {
        self.graph.is_strict = self.eat("strict");
        self.expect("digraph")?;
        if !self.rest.starts_with('{') {
            self.name()?;
        }
        self.expect("{")
    }

    pub fn graph(mut self) -> Result<Graph<'a>> {
        self.header()?;
        self.graph.attributes = self.body(Defaults::default(), 0)?;
        self.eat(";");
        if self.rest.is_empty() { Ok(self.graph) } else { Err(self.unexpected("the end of the file")) }
    }

    /// Reads statements up to the closing brace, and returns the graph's own attributes.
    fn body(&mut self, mut defaults: Defaults<'a>, depth: usize) -> Result<Attributes<'a>> {
        if depth > MAX_DEPTH {
            return Err(too_deep().at(self.here()));
        }
        let mut own = Attributes::default();
        while !self.eat("}") {
            if self.eat("graph") {
                self.attributes(&mut own)?;
            } else if self.eat("node") {
                self.attributes(&mut defaults.node)?;
            } else if self.eat("edge") {
                self.attributes(&mut defaults.edge)?;
            } else if self.eat("subgraph") || self.rest.starts_with('{') {
                if !self.rest.starts_with('{') {
                    self.name()?;
                }
                self.expect("{")?;
                self.body(defaults.clone(), depth + 1)?;
            } else if !self.eat(";") {
                self.statement(&defaults, &mut own)?;
            }
        }
        Ok(own)
    }

    /// `key = value`, a node, or a chain of edges.
    fn statement(&mut self, defaults: &Defaults<'a>, own: &mut Attributes<'a>) -> Result<()> {
        let (line, name) = (self.line, self.name()?);
        if self.eat("=") {
            return self.attribute(name).map(|attribute| own.set(attribute));
        }
        let mut chain = vec![self.node(name, line, defaults)?];
        while self.eat("->") {
            let name = self.name()?;
            chain.push(self.node(name, line, defaults)?);
        }
        let mut attributes = if chain.len() == 1 { Attributes::default() } else { defaults.edge.clone() };
        self.attributes(&mut attributes)?;
        if let [node] = chain[..] {
            attributes.0.drain(..).for_each(|attribute| self.graph.nodes[node].attributes.set(attribute));
        }
        for (pair, attributes) in chain.windows(2).zip(std::iter::repeat_n(attributes, chain.len() - 1)) {
            self.graph.edges.push(Edge { source: pair[0], target: pair[1], attributes, line });
        }
        Ok(())
    }

    fn node(&mut self, name: Cow<'a, str>, line: usize, defaults: &Defaults<'a>) -> Result<usize> {
        // A port only says where the arrow touches the node.
        while self.eat(":") {
            self.name()?;
        }
        Ok(*self.nodes.entry(name).or_insert_with_key(|name| {
            self.graph.nodes.push(Node { name: name.clone(), attributes: defaults.node.clone(), line });
            self.graph.nodes.len() - 1
        }))
    }

    fn attributes(&mut self, into: &mut Attributes<'a>) -> Result<()> {
        while self.eat("[") {
            while !self.eat("]") {
                let key = self.name()?;
                self.expect("=")?;
                into.set(self.attribute(key)?);
                let _ = self.eat(",") || self.eat(";");
            }
        }
        Ok(())
    }

    fn attribute(&mut self, key: Cow<'a, str>) -> Result<Attribute<'a>> {
        let (line, is_html) = (self.line, self.rest.starts_with('<'));
        Ok(Attribute { key, value: self.name()?, is_html, line })
    }

    /// A word, a number, text in quotes, or HTML in angle brackets.
    fn name(&mut self) -> Result<Cow<'a, str>> {
        let length = match self.rest.as_bytes() {
            [b'"', ..] => return self.quoted(),
            [b'<', ..] => {
                let mut depth = 0;
                let end = self.rest.find(|c| {
                    depth += i64::from(c == '<') - i64::from(c == '>');
                    depth == 0 || depth > MAX_DEPTH as i64
                });
                if depth > MAX_DEPTH as i64 {
                    return Err(too_deep().at(self.here()));
                }
                end.map_or(0, |end| end + 1)
            }
            bytes => {
                let sign = usize::from(matches!(bytes, [b'-', b'0'..=b'9' | b'.', ..]));
                self.rest[sign..].find(|c| !is_name_char(c)).map_or(self.rest.len(), |end| end + sign)
            }
        };
        if length == 0 { Err(self.unexpected("a name")) } else { Ok(self.take(length).into()) }
    }

    fn quoted(&mut self) -> Result<Cow<'a, str>> {
        let mut text = String::new();
        loop {
            let parts = self.rest.strip_prefix('"').and_then(unquote);
            let (part, after) = parts.ok_or_else(|| self.unexpected("text in double quotes"))?;
            let written = self.take(self.rest.len() - after.len());
            // A backslash at the end of a line joins it to the next.
            let joined = written.contains('\n').then(|| written.replace("\\\r\n", "").replace("\\\n", ""));
            text += &joined.as_ref().and_then(|joined| unquote(&joined[1..])).map_or(part, |(part, _)| part);
            if !self.eat("+") {
                return Ok(text.into());
            }
        }
    }

    /// Moves past `length` bytes, and past the blanks and comments after them.
    fn take(&mut self, length: usize) -> &'a str {
        let (taken, mut rest) = self.rest.split_at(length);
        loop {
            rest = rest.trim_start();
            rest = match rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => rest.split_once('\n').map_or("", |(_, after)| after),
                [b'/', b'*', ..] => rest[2..].split_once("*/").map_or("", |(_, after)| after),
                _ => break,
            };
        }
        self.line += self.rest[..self.rest.len() - rest.len()].bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
        taken
    }

    fn eat(&mut self, token: &str) -> bool {
        after_token(self.rest, token, is_name_char).map(|_| self.take(token.len())).is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn here(&self) -> Location {
        Location::new(self.file, self.line)
    }

    fn unexpected(&self, wanted: &str) -> Error {
        let (found, help) = match self.rest.lines().next() {
            None => ("the end of the file".into(), "the file may be cut short"),
            Some(line) => {
                (format!("`{line:.40}`"), "in a `digraph`, write each edge as `a -> b [label=\"action\"]`")
            }
        };
        Error::input(format!("expected {wanted}, found {found}")).with_help(help).at(self.here())
    }
}
