//! The elements of a GraphWalker file, each with its line.

use hashbrown::HashSet;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::formats::syntax::json;
use crate::formats::syntax::scan::after_comments;
use crate::text::nearest;
use crate::{Error, Location, Result, Warning};

/// Keys that draw, describe, or steer GraphWalker's own generators.
const IGNORED: [&str; 7] =
    ["generator", "predefinedPathEdgeIds", "dependency", "editor", "description", "notes", "comment"];
const READ: [&str; 7] =
    ["guard", "actions", "sharedState", "sourceVertexId", "startElementId", "requirements", "weight"];

/// A model, a vertex or an edge: they have most of their keys in common.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Element {
    pub id: Option<String>,
    pub name: Option<String>,
    pub start_element_id: Option<String>,
    pub shared_state: Option<String>,
    pub source_vertex_id: Option<String>,
    pub target_vertex_id: Option<String>,
    pub guard: Option<String>,
    pub actions: Option<Vec<String>>,
    requirements: Option<Vec<String>>,
    pub weight: Option<f64>,
    properties: Value,
    /// A model's lists are read element by element.
    vertices: IgnoredAny,
    edges: IgnoredAny,
    #[serde(flatten)]
    others: serde_json::Map<String, Value>,
    #[serde(skip)]
    pub line: usize,
}

pub(super) struct Graph {
    pub own: Element,
    pub vertices: Vec<Element>,
    pub edges: Vec<Element>,
}

/// Studio writes an empty text for what is not set.
pub(super) fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}

impl Element {
    pub fn actions(&self) -> &[String] {
        self.actions.as_deref().unwrap_or_default()
    }

    pub fn requirements(&self) -> impl Iterator<Item = &str> {
        self.requirements.iter().flatten().map(|id| id.trim()).filter(|id| !id.is_empty())
    }

    pub fn is_blocked(&self) -> bool {
        self.properties["blocked"] == true
    }
}

pub(super) fn parse(name: &str, text: &str, warnings: &mut Vec<Warning>) -> Result<Vec<Graph>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Lists<'a> {
        #[serde(borrow)]
        models: Vec<&'a RawValue>,
        vertices: Option<Vec<&'a RawValue>>,
        edges: Option<Vec<&'a RawValue>>,
    }

    json::check_depth(name, text)?;
    let line_ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let line = |raw: &RawValue| {
        let offset = raw.get().as_ptr().addr() - text.as_ptr().addr();
        line_ends.partition_point(|&end| end < offset) + 1
    };
    // GraphWalker accepts comments before the JSON, and its own files have their licence there.
    let body = after_comments(text);
    let mut seen = HashSet::from(IGNORED.map(String::from));
    let mut element = |raw: &RawValue| {
        let element = Element { line: line(raw), ..json::part(name, text, raw.get())? };
        check_keys(&element, name, &mut seen, warnings).map(|()| element)
    };
    let mut graphs = Vec::new();
    for model in json::part::<Lists>(name, text, body)?.models {
        let Lists { vertices, edges, .. } = json::part(name, text, model.get())?;
        let own = element(model)?;
        let [vertices, edges] =
            [vertices, edges].map(|all| all.into_iter().flatten().map(&mut element).collect::<Result<_>>());
        graphs.push(Graph { own, vertices: vertices?, edges: edges? });
    }
    Ok(graphs)
}

/// A misspelt `guard` would make an edge possible everywhere. A key that was `seen` needs no warning.
fn check_keys(
    element: &Element,
    file: &str,
    seen: &mut HashSet<String>,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    for key in element.others.keys().filter(|&key| seen.insert(key.clone())) {
        let here = Location::new(file, element.line);
        if let Some(near) = nearest(key, READ) {
            let error = Error::input(format!("unknown key `{key}`"));
            return Err(error.with_help(format!("did you mean `{near}`?")).about(key).at(here));
        }
        warnings
            .push(Warning::new(format!("the key `{key}` means nothing to refam, and is not used")).at(here));
    }
    Ok(())
}
