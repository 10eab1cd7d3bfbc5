//! What all readers of diagrams share, whatever the tool and the kind of diagram.
//!
//! [`with_diagrams`] lists a file's diagrams, and [`Options::pick`] chooses one. Its [`Body`] is
//! free of comments and presentation, and its [`Declarations`] tell features from text in guards.

pub(crate) mod activity;
mod declarations;
pub(crate) mod guard;
pub(crate) mod markup;
mod mermaid;
mod pick;
mod plantuml;
pub(crate) mod rose;
pub(crate) mod sequence;
pub(crate) mod sheet;
pub(crate) mod state;
pub(crate) mod xmi;

pub(crate) use declarations::Declarations;
pub(crate) use sheet::{Line, Sheet};

use super::requirements;
use crate::formats::syntax::source::Source;
use crate::formats::syntax::{Options, Syntax, xml};
use crate::model::Model;
use crate::{Location, Result};

pub(in crate::formats) const PLANTUML: Syntax = Syntax {
    name: "plantuml",
    extensions: &["puml", "plantuml", "pu", "iuml", "wsd"],
    recognises: plantuml::recognises,
    read: |source, options| read(source, &PLANTUML, options),
};
pub(in crate::formats) const MERMAID: Syntax = Syntax {
    name: "mermaid",
    extensions: &["mmd", "mermaid", "md", "markdown"],
    recognises: mermaid::recognises,
    read: |source, options| read(source, &MERMAID, options),
};
pub(in crate::formats) const XMI: Syntax = Syntax {
    name: "xmi",
    extensions: &["xmi", "uml"],
    recognises: xmi::recognises,
    read: |source, options| read(source, &XMI, options),
};
pub(in crate::formats) const ROSE: Syntax = Syntax {
    name: "rose",
    extensions: &["mdl", "ptl", "cat"],
    recognises: rose::recognises,
    read: |source, options| read(source, &ROSE, options),
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    State,
    Activity,
    Sequence,
    UseCase,
    /// A class diagram, a chart, or anything else that shows no behaviour.
    Other,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::State => "state",
            Self::Activity => "activity",
            Self::Sequence => "sequence",
            Self::UseCase => "use case",
            Self::Other => "other",
        }
    }
}

/// One diagram of a file.
pub(crate) struct Diagram<'a> {
    pub kind: Kind,
    /// What the user may call it: its name, its title, or both.
    pub names: Vec<String>,
    pub location: Location,
    pub body: Body<'a>,
}

pub(crate) enum Body<'a> {
    PlantUml(Sheet),
    Mermaid(Sheet),
    /// A state machine, an activity or an interaction; for use cases, the document's root.
    Xmi(xmi::Element<'a>),
    Rose(rose::Drawing<'a>),
}

/// Hands all the diagrams in `source` to `visit`, in the order in which they are written.
pub(crate) fn with_diagrams<T>(
    source: Source,
    syntax: &Syntax,
    visit: impl FnOnce(&[Diagram]) -> Result<T>,
) -> Result<T> {
    let (name, format) = (source.name(), syntax.name);
    let result = if format == XMI.name {
        let text = xml::text(source)?;
        visit(&xmi::Document::parse(&name, &text)?.diagrams())
    } else if format == ROSE.name {
        rose::with_diagrams(source, visit)
    } else {
        let text = source.text()?;
        let mut diagrams = plantuml::diagrams(&name, &text);
        // One Markdown page may hold diagrams of both tools.
        diagrams.extend(mermaid::diagrams(&name, &text));
        diagrams.sort_by_key(|diagram| diagram.location.line());
        visit(&diagrams)
    };
    result.map_err(|error| error.at(Location::whole(name)))
}

fn read(source: Source, syntax: &Syntax, options: &Options) -> Result<Model> {
    with_diagrams(source, syntax, |diagrams| {
        let flows = requirements::kinds(diagrams);
        let mut kinds = [&[Kind::State, Kind::Sequence], &flows[..]].concat();
        let has_behaviour = diagrams.iter().any(|diagram| kinds.contains(&diagram.kind));
        if options.lists_use_cases && (options.diagram.is_some() || !has_behaviour) {
            kinds.push(Kind::UseCase);
        }
        options.pick_usable(diagrams, &kinds, |diagram, declarations| {
            let model = match diagram.kind {
                Kind::State => state::compile(diagram, declarations, options),
                Kind::Sequence => sequence::compile(diagrams, diagram, declarations, options),
                kind if flows.contains(&kind) => {
                    requirements::compile_diagram(diagrams, diagram, declarations, options)
                }
                _ => options.use_case_model(diagram),
            };
            model.map_err(|error| error.at(diagram.location.clone()))
        })
    })
}
