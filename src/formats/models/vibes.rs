//! VIBeS XML: featured transition systems, and the plain ones of its usage models.

use hashbrown::HashMap;

use crate::features::parse::{Dialect, Operator, is_word_char};
use crate::formats::syntax::source::Source;
use crate::formats::syntax::xml::{self, Node, Xml, elements, root_name};
use crate::formats::syntax::{Options, Syntax};
use crate::model::{ActionId, GuardId, Model, ModelBuilder, StateId};
use crate::text::{nearest, normalise};
use crate::{Error, Result, Warning};

pub(in crate::formats) const SYNTAX: Syntax = Syntax {
    name: "vibes",
    extensions: &["fts", "usagemodel"],
    recognises: |head| root_name(head).is_some_and(is_root),
    read,
};

/// `&&` and `||` are equally tight.
pub(in crate::formats) const VIBES: Dialect = Dialect {
    binary: &[("&&", Operator::And, 1), ("||", Operator::Or, 1)],
    not: &["!"],
    implies_left: true,
    name_char: |c| is_word_char(c) || matches!(c, '.' | '-' | '/'),
};

const ATTRIBUTES: [&str; 4] = ["target", "action", "fexpression", "proba"];

/// Whether VIBeS means its internal action by `label`. Older versions print that as `NO_ACTION`.
pub(in crate::formats) fn is_internal(label: &str) -> bool {
    matches!(label, "" | "epsilon" | "NO_ACTION")
}

fn is_root(name: &str) -> bool {
    matches!(name, "fts" | "ts" | "usagemodel" | "usageModel")
}

fn read(source: Source, options: &Options) -> Result<Model> {
    let (name, text) = (source.name(), xml::text(source)?);
    let xml = Xml::parse(&name, &text)?;
    if !is_root(xml.root().tag_name().name()) {
        return Err(xml.unknown(xml.root(), "<fts> or <ts>"));
    }
    let mut parser =
        Parser { xml: &xml, builder: ModelBuilder::empty(&name), guards: HashMap::new(), ids: Vec::new() };
    let mut start = None;
    for element in elements(xml.root()) {
        match element.tag_name().name() {
            "start" if start.is_none() => start = Some(element),
            "states" => elements(element).try_for_each(|state| parser.state(state))?,
            "state" => parser.state(element)?,
            _ => return Err(xml.unknown(element, "one <start>, and <states>")),
        }
    }
    parser.start(start, options)?;
    if let Some(first) = xml.root().descendants().find(|node| node.has_attribute("proba")) {
        let note = "probabilities are not used: each transition counts as possible";
        parser.builder.warnings.push(Warning::new(note).at(xml.place(first)));
    }
    options.build(parser.builder)
}

struct Parser<'a> {
    xml: &'a Xml<'a>,
    builder: ModelBuilder,
    guards: HashMap<&'a str, GuardId>,
    /// Those of the `<state>` elements.
    ids: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    fn start(&mut self, start: Option<Node>, options: &Options) -> Result<()> {
        let help = "name the initial state, as in <start>idle</start>";
        let Some(start) = start else {
            let given = options.start_as_given(&mut self.builder, "mark one, as in <start>idle</start>");
            return given.map_err(|error| error.at(self.xml.place(self.xml.root())));
        };
        let text: String = start.children().filter(Node::is_text).filter_map(|node| node.text()).collect();
        let declared = |name: &str| self.ids.iter().find(|id| normalise(id) == normalise(name));
        let Some(id) = declared(&text).or_else(|| declared(text.trim())) else {
            let near = nearest(text.trim(), self.ids.iter().copied());
            return Err(Error::input(format!("the initial state `{}` has no <state>", text.trim()))
                .with_help(near.map_or(help.into(), |near| format!("did you mean `{near}`?")))
                .at(self.xml.place(start)));
        };
        self.builder.initial = self.builder.state(id);
        Ok(())
    }

    fn state(&mut self, state: Node<'a, 'a>) -> Result<()> {
        if state.tag_name().name() != "state" {
            return Err(self.xml.unknown(state, "<state>"));
        }
        let id = self.xml.attribute(state, "id")?;
        self.ids.push(id);
        let source = self.builder.state(id);
        elements(state).try_for_each(|transition| self.transition(source, transition))
    }

    fn transition(&mut self, source: StateId, element: Node<'a, 'a>) -> Result<()> {
        let here = self.xml.place(element);
        if element.tag_name().name() != "transition" {
            return Err(self.xml.unknown(element, "<transition>"));
        }
        if let Some(child) = elements(element).next() {
            return Err(self.xml.unknown(child, "nothing inside <transition>"));
        }
        // A misspelt `fexpression` would otherwise put the transition in every product.
        if let Some(other) = element.attributes().find(|attribute| !ATTRIBUTES.contains(&attribute.name())) {
            let error = Error::input(format!("the attribute `{}` is not supported", other.name()))
                .about(other.name());
            return Err(error.with_help("a <transition> has `target`, `action` and `fexpression`").at(here));
        }
        let attribute = |name| element.attributes().find(|own| own.name() == name).map(|own| own.value());
        let target = self.builder.state(self.xml.attribute(element, "target")?);
        let label = attribute("action").filter(|label| !is_internal(label));
        let action = label.map_or(ActionId::TAU, |label| self.builder.action(label));
        let text = attribute("fexpression").filter(|text| !text.trim().is_empty()).unwrap_or("true");
        if !self.guards.contains_key(text) {
            let guard = VIBES.parse_at(text, &here, &mut self.builder.warnings)?;
            self.guards.insert(text, self.builder.guard(guard));
        }
        self.builder.push(source, action, target, self.guards[text], here.line().unwrap_or(0));
        Ok(())
    }
}
