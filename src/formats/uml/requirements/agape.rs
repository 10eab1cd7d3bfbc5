//! AGAPE's activity diagrams (Listing One). A data activity is linked to each of its values and back.

use hashbrown::HashMap;

use crate::design::activity::{Activity, Class, Datum, Kind, Marks, START, boundary_values};
use crate::design::requirements::Draft;
use crate::design::usecase::Heading;
use crate::formats::syntax::source::Source;
use crate::formats::syntax::xml::{Node, Xml, elements, root_name};
use crate::formats::uml::diagram::Declarations;
use crate::formats::uml::diagram::activity::marks::{self, checked, cost, probability};
use crate::{Error, Result};

pub(super) fn recognises(head: &str) -> bool {
    root_name(head).is_some_and(|root| ["activityDiagram", "testCases"].contains(&root))
}

#[derive(Clone, Copy)]
enum Item {
    Node(usize),
    /// A data activity, and one of its classes.
    Value(usize, usize),
}

pub(super) fn read(source: Source, declarations: &mut Declarations) -> Result<Draft> {
    let (file, name) =
        (source.name(), source.path().file_stem().unwrap_or_default().to_string_lossy().into_owned());
    let text = crate::formats::syntax::xml::text(source)?;
    let xml = Xml::parse(&file, &text)?;
    let here = xml.place(xml.root());
    if xml.root().tag_name().name() != "activityDiagram" {
        return Err(Error::input("this is no activity diagram of AGAPE")
            .with_help("give the file with <activityDiagram>, from which test cases are made")
            .at(here));
    }
    let mut diagram = Diagram {
        xml: &xml,
        activity: Activity::new(&here),
        items: HashMap::new(),
        classes: HashMap::new(),
        has_start: false,
    };
    let (groups, nodes): (Vec<_>, Vec<_>) =
        elements(xml.root()).partition(|element| element.has_tag_name("connections"));
    nodes
        .into_iter()
        .try_for_each(|node| diagram.node(node, declarations).map_err(|error| error.at(xml.place(node))))?;
    for link in groups.into_iter().flat_map(elements) {
        diagram.connection(link).map_err(|error| error.at(xml.place(link)))?;
    }
    for (node, classes) in diagram.classes {
        diagram.activity.nodes[node].marks.values.extend(boundary_values(&classes));
    }
    Ok(Draft::Drawn(Heading::new(name, here), diagram.activity))
}

struct Diagram<'a, 'x> {
    xml: &'a Xml<'x>,
    activity: Activity,
    items: HashMap<String, Item>,
    classes: HashMap<usize, Vec<Class>>,
    has_start: bool,
}

/// The attributes `p` and `c`, which are empty if they are not given.
fn figures(element: Node) -> Result<(Option<f64>, Option<f64>)> {
    let given = |name| element.attribute(name).map(str::trim).filter(|text| !text.is_empty());
    Ok((given("p").map(probability).transpose()?, given("c").map(cost).transpose()?))
}

impl Diagram<'_, '_> {
    fn register(&mut self, element: Node, item: Item) -> Result<()> {
        let id = self.xml.attribute(element, "id")?;
        if self.items.insert(id.into(), item).is_some() {
            return Err(Error::input(format!("the id `{id}` is used twice"))
                .about(id)
                .with_help("give each element its own")
                .at(self.xml.place(element)));
        }
        Ok(())
    }

    fn node(&mut self, element: Node, declarations: &mut Declarations) -> Result<()> {
        let (tag, here) = (element.tag_name().name(), self.xml.place(element));
        let kind = match tag {
            "activity" | "activityData" => Kind::Action,
            "start-point" | "decision" => Kind::Junction,
            "end-point" => Kind::End,
            _ => {
                return Err(self.xml.unknown(
                    element,
                    "start-point, activity, activityData, decision, end-point or connections",
                ));
            }
        };
        let is_start = tag == "start-point";
        if is_start && std::mem::replace(&mut self.has_start, true) {
            return Err(Error::input("there is a start-point already")
                .with_help("keep one, with a decision after it"));
        }
        let at = if is_start { START } else { self.activity.add(kind, "", &here) };
        let node = &mut self.activity.nodes[at];
        (node.marks.probability, node.marks.cost) = figures(element)?;
        let name = crate::text::normalise(element.attribute("itemName").unwrap_or(tag));
        node.name = marks::split_step(&name, &mut node.marks, declarations, &here)?;
        if kind == Kind::Action {
            node.text.clone_from(&node.name);
        }
        self.register(element, Item::Node(at))?;
        for data in elements(element) {
            if tag != "activityData" || !data.has_tag_name("data") {
                return Err(self.xml.unknown(data, "<data> in <activityData>"));
            }
            elements(data).try_for_each(|value| {
                self.value(at, data, value).map_err(|error| error.at(self.xml.place(value)))
            })?;
        }
        Ok(())
    }

    fn value(&mut self, node: usize, data: Node, value: Node) -> Result<()> {
        if !value.has_tag_name("value") {
            return Err(self.xml.unknown(value, "<value>"));
        }
        let valid = match value
            .attribute("type")
            .unwrap_or("valid")
            .to_lowercase()
            .replace([' ', '-'], "")
            .as_str()
        {
            "valid" | "" => true,
            "invalid" | "notvalid" | "nonvalid" => false,
            other => {
                return Err(Error::input(format!("`{other}` is no type of value"))
                    .about(other)
                    .with_help("write `Valid` or `Invalid`"));
            }
        };
        let (name, text) =
            (self.xml.attribute(data, "itemName")?.into(), self.xml.attribute(value, "value")?.into());
        let (probability, cost) = figures(value)?;
        let classes = self.classes.entry(node).or_default();
        classes.push(checked(Class {
            datum: Datum { name, value: text, valid, probability, cost },
            literal: false,
        })?);
        let item = Item::Value(node, classes.len() - 1);
        self.register(value, item)
    }

    fn connection(&mut self, link: Node) -> Result<()> {
        if !link.has_tag_name("sourceConnection") {
            return Err(self.xml.unknown(link, "<sourceConnection>"));
        }
        let item = |end| {
            let id = self.xml.attribute(link, end)?;
            let unknown = || {
                Error::input(format!("the {end} `{id}` is no element's id"))
                    .about(id)
                    .with_help("correct it, or delete the connection")
            };
            self.items.get(id).copied().ok_or_else(unknown)
        };
        let (probability, cost) = figures(link)?;
        match (item("source")?, item("target")?) {
            (Item::Node(source), Item::Node(target)) => {
                let edge = self.activity.link(source, target);
                (edge.marks, edge.location) =
                    (Marks { probability, cost, ..Marks::default() }, self.xml.place(link));
            }
            (Item::Node(node), Item::Value(owner, at)) | (Item::Value(owner, at), Item::Node(node))
                if node == owner =>
            {
                let datum = &mut self.classes.entry(node).or_default()[at].datum;
                datum.probability = datum.probability.into_iter().chain(probability).reduce(|a, b| a * b);
                datum.cost = datum.cost.into_iter().chain(cost).reduce(|a, b| a + b);
            }
            _ => {
                return Err(Error::input("a value is linked to something other than its own activity")
                    .with_help("link it from its <activityData> and back"));
            }
        }
        Ok(())
    }
}
