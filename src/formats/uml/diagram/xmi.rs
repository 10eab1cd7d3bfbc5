//! XMI: a UML 2 document, in which a property may be an attribute or a child element.
//!
//! Papyrus and UML Designer write references as attributes and texts as children, and leave out
//! `xmi:type` where the property implies it. Enterprise Architect does the opposite, and repeats
//! every element under `xmi:Extension`, which only [`Element::extension`] looks at.

use std::cell::OnceCell;

use hashbrown::HashMap;

use super::markup::Markup;
use super::sheet::remark;
use super::{Body, Diagram, Kind, Line};
use crate::formats::syntax::xml::{Node, Xml, elements, root_name};
use crate::text::normalise;
use crate::{Error, Location, Result};

/// The type of an element that has no `xmi:type`, by the property that holds it.
const IMPLIED_TYPES: &[(&str, &str)] = &[
    ("region", "Region"),
    ("transition", "Transition"),
    ("connectionPoint", "Pseudostate"),
    ("connection", "ConnectionPointReference"),
    ("trigger", "Trigger"),
    ("ownedComment", "Comment"),
    ("ownedRule", "Constraint"),
    ("lifeline", "Lifeline"),
    ("message", "Message"),
    ("operand", "InteractionOperand"),
    ("formalGate", "Gate"),
    ("ownedUseCase", "UseCase"),
    ("include", "Include"),
    ("extend", "Extend"),
    ("extensionPoint", "ExtensionPoint"),
    ("generalization", "Generalization"),
    ("ownedAttribute", "Property"),
    ("ownedEnd", "Property"),
    ("ownedOperation", "Operation"),
    ("ownedParameter", "Parameter"),
];

pub(super) fn recognises(head: &str) -> bool {
    root_name(head)
        .is_some_and(|root| root == "XMI" || ["Model", "Package"].contains(&root) && head.contains("xmi"))
}

pub(crate) struct Document<'a> {
    xml: Xml<'a>,
    by_id: HashMap<String, roxmltree::NodeId>,
    /// Enterprise Architect's further facts, by the id of the element that they are about.
    extensions: HashMap<String, roxmltree::NodeId>,
    /// Likewise the shapes in its diagrams.
    shapes: HashMap<String, roxmltree::NodeId>,
    /// The comments that each element owns. A package may hold thousands of diagrams that ask for them.
    comments: HashMap<roxmltree::NodeId, Vec<roxmltree::NodeId>>,
    /// See [`Element::qualified_name`].
    qualified: OnceCell<HashMap<roxmltree::NodeId, String>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Element<'a> {
    pub node: Node<'a, 'a>,
    document: &'a Document<'a>,
}

/// An attribute such as `xmi:id`, whichever version of XMI its namespace is.
fn meta<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let mut attributes = node.attributes();
    attributes
        .find(|attribute| attribute.name() == name && attribute.namespace().is_some())
        .map(|found| found.value())
}

fn is_extension(node: Node) -> bool {
    node.tag_name().name() == "Extension"
}

impl<'a> Document<'a> {
    pub fn parse(file: &str, text: &'a str) -> Result<Self> {
        let xml = Xml::parse(file, text)?;
        if let Some(version) = xml.root().attribute("xmi.version") {
            return Err(Error::input(format!("XMI {version} is not supported"))
                .with_help("export the model as XMI 2.1 or later")
                .at(xml.place(xml.root())));
        }
        let (mut by_id, mut extensions, mut shapes) = (HashMap::new(), HashMap::new(), HashMap::new());
        let mut stack = vec![(xml.root(), false)];
        while let Some((node, extends)) = stack.pop() {
            if let Some(id) = meta(node, "id") {
                // An extension may define an element, but never replaces one.
                let slot = by_id.entry(id.to_owned()).or_insert(node.id());
                *slot = if extends { *slot } else { node.id() };
            }
            if extends && ["element", "connector"].contains(&node.tag_name().name()) {
                extensions.extend(meta(node, "idref").map(|id| (id.to_owned(), node.id())));
                shapes.extend(node.attribute("subject").map(|id| (id.to_owned(), node.id())));
            }
            stack.extend(elements(node).map(|child| (child, extends || is_extension(child))));
        }
        let mut comments = HashMap::<_, Vec<_>>::new();
        for node in xml.root().descendants().filter(|node| node.tag_name().name() == "ownedComment") {
            comments.entry(node.parent().unwrap_or(node).id()).or_default().push(node.id());
        }
        Ok(Self { xml, by_id, extensions, shapes, comments, qualified: OnceCell::new() })
    }

    fn qualify(&'a self) -> HashMap<roxmltree::NodeId, String> {
        let mut namesakes = HashMap::<_, Vec<_>>::new();
        for element in (Element { node: self.xml.root(), document: self }).descendants() {
            let is_requirement =
                ["UseCase", "Activity"].contains(&element.kind()) && !element.is_placeholder();
            let Some(name) = is_requirement.then(|| element.name()).flatten() else { continue };
            let owner = element.parent().and_then(Element::name).unwrap_or_default();
            namesakes.entry(name.to_lowercase()).or_default().push((element, format!("{owner} / {name}")));
        }
        let (mut qualified, mut taken) = (HashMap::new(), HashMap::<_, usize>::new());
        for (element, name) in namesakes.into_values().filter(|all| all.len() > 1).flatten() {
            let count = taken.entry(name.to_lowercase()).or_default();
            *count += 1;
            qualified.insert(element.node.id(), if *count > 1 { format!("{name} ({count})") } else { name });
        }
        qualified
    }

    /// State machines, activities and interactions, and then all use cases as one diagram.
    pub fn diagrams(&'a self) -> Vec<Diagram<'a>> {
        let root = Element { node: self.xml.root(), document: self };
        let diagram = |kind, element: Element<'a>| Diagram {
            kind,
            names: element.name().into_iter().collect(),
            location: element.location(),
            body: Body::Xmi(element),
        };
        let behaviours = root.descendants().filter_map(|element| match element.kind() {
            "StateMachine" | "ProtocolStateMachine" => Some(diagram(Kind::State, element)),
            "Activity" => Some(diagram(Kind::Activity, element)),
            "Interaction" => Some(diagram(Kind::Sequence, element)),
            _ => None,
        });
        let has_use_cases = root.descendants().any(|element| element.kind() == "UseCase");
        behaviours.chain(has_use_cases.then(|| diagram(Kind::UseCase, root))).collect()
    }
}

impl<'a> Element<'a> {
    fn at(self, node: Node<'a, 'a>) -> Self {
        Self { node, document: self.document }
    }

    fn indexed(self, index: &HashMap<String, roxmltree::NodeId>, id: &str) -> Option<Self> {
        Some(self.at(self.node.document().get_node(*index.get(id)?)?))
    }

    pub fn id(self) -> Option<&'a str> {
        meta(self.node, "id")
    }

    /// The element of this document that has `id`.
    pub fn find(self, id: &str) -> Option<Self> {
        self.indexed(&self.document.by_id, id.trim_start_matches('#'))
    }

    /// Its `element` or `connector` under Enterprise Architect's `xmi:Extension`.
    pub fn extension(self) -> Option<Self> {
        self.indexed(&self.document.extensions, self.id()?)
    }

    /// What shows it in one of Enterprise Architect's diagrams.
    pub fn shape(self) -> Option<Self> {
        self.indexed(&self.document.shapes, self.id()?)
    }

    /// The property that holds it, such as `subvertex`.
    pub fn role(self) -> &'a str {
        self.node.tag_name().name()
    }

    /// Its UML type, such as `State`. It is empty for a mere reference.
    pub fn kind(self) -> &'a str {
        let implied = || IMPLIED_TYPES.iter().find(|(role, _)| *role == self.role()).map(|(_, kind)| *kind);
        let is_reference = self.id().is_none() && self.target().is_some();
        let stated = meta(self.node, "type").and_then(|kind| kind.rsplit(':').next());
        stated.or_else(implied).filter(|_| !is_reference).unwrap_or_default()
    }

    fn target(self) -> Option<&'a str> {
        meta(self.node, "idref").or(self.node.attribute("href"))
    }

    pub fn location(self) -> Location {
        self.document.xml.place(self.node)
    }

    /// A property that is text, whether it is an attribute or a child.
    pub fn text(self, property: &str) -> Option<&'a str> {
        let mut attributes = self.node.attributes();
        let attribute =
            attributes.find(|attribute| attribute.name() == property && attribute.namespace().is_none());
        let text = attribute
            .map(|found| found.value())
            .or_else(|| self.children(property).find_map(|child| child.node.text()));
        text.filter(|text| !text.trim().is_empty())
    }

    /// Its name, on one line.
    pub fn name(self) -> Option<String> {
        self.text("name").map(|name| Markup::None.plain(&normalise(name)))
    }

    /// A name with its owner's, for a use case or an activity whose own name another one has too.
    pub fn qualified_name(self) -> Option<String> {
        self.document.qualified.get_or_init(|| self.document.qualify()).get(&self.node.id()).cloned()
    }

    /// The name by which no other use case or activity can be meant.
    pub fn unique_name(self) -> Option<String> {
        self.qualified_name().or_else(|| self.name())
    }

    /// Whether it is an activity with no flow that is a step of another, or that only stands for
    /// what a use case, a state or a transition does. Modelling tools generate them.
    pub fn is_placeholder(self) -> bool {
        self.kind() == "Activity"
            && self
                .parent()
                .is_some_and(|owner| ["Activity", "UseCase", "State", "Transition"].contains(&owner.kind()))
            && self.descendants().all(|inner| !["node", "ownedNode", "edge"].contains(&inner.role()))
    }

    /// What a constraint, a value or an opaque behaviour says, on one line.
    pub fn expression(self) -> Option<String> {
        let value = self.children("specification").next().unwrap_or(self);
        let text = value.text("body").or(value.text("value")).or(value.text("symbol"));
        text.or((value.kind() == "LiteralBoolean").then_some("false")).map(|text| Markup::None.plain(text))
    }

    pub fn parent(self) -> Option<Self> {
        self.node.parent_element().map(|node| self.at(node))
    }

    /// The child elements that are called `property`.
    pub fn children(self, property: &str) -> impl Iterator<Item = Self> {
        elements(self.node)
            .filter(move |node| node.tag_name().name() == property)
            .map(move |node| self.at(node))
    }

    /// This element and all within it, in document order, but for extensions.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut stack = vec![self.node];
        std::iter::from_fn(move || {
            let node = stack.pop()?;
            stack.extend(node.children().rev().filter(|child| child.is_element() && !is_extension(*child)));
            Some(self.at(node))
        })
    }

    /// The elements that `property` holds or refers to. One that is not in this file is an error.
    pub fn all(self, property: &str) -> Result<Vec<Self>> {
        let resolve = |id: &str| {
            self.find(id).ok_or_else(|| {
                Error::input(format!("the `{property}` of this element, `{id}`, is not in this file"))
                    .about(id)
                    .with_help("export the whole model as one file")
                    .at(self.location())
            })
        };
        let mut attributes = self.node.attributes();
        let ids =
            attributes.find(|attribute| attribute.name() == property && attribute.namespace().is_none());
        let referred = ids.map_or("", |ids| ids.value()).split_whitespace().map(resolve);
        let held = self.children(property).map(|child| match child.target() {
            Some(id) if child.id().is_none() => resolve(id),
            _ => Ok(child),
        });
        referred.chain(held).collect()
    }

    /// The first of [`Self::all`].
    pub fn one(self, property: &str) -> Result<Option<Self>> {
        Ok(self.all(property)?.first().copied())
    }

    /// The `refam:` lines of a comment, without that word. Any other element has none.
    pub fn remarks(self) -> Vec<Line> {
        let body = self.text("body").filter(|_| self.kind() == "Comment").unwrap_or_default();
        body.lines().filter_map(remark).map(|text| Line::new(text, &self.location())).collect()
    }

    /// The `refam:` lines in the comments within this element, and in those of the packages around it.
    pub(super) fn declarations(self) -> Vec<Line> {
        let around = std::iter::successors(self.parent(), |element| element.parent());
        let around = around.filter_map(|element| self.document.comments.get(&element.node.id())).flatten();
        let around = around
            .filter_map(|&id| self.node.document().get_node(id))
            .flat_map(|node| self.at(node).remarks());
        let is_shared =
            |line: &Line| super::sheet::after_any(&line.text, &["features", "constraint"]).is_some();
        around.filter(is_shared).chain(self.descendants().flat_map(Self::remarks)).collect()
    }
}
