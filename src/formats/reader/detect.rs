//! Telling the format of a model.

use crate::formats::models::{aut, dot, foreign, graphwalker, vibes};
use crate::formats::syntax::source::Source;
use crate::formats::syntax::{Options, Syntax};
use crate::formats::uml::{diagram, requirements};
use crate::formats::{fam, features};
use crate::text::listed;
use crate::{Error, Location, Result, Setting, tuning};

/// The formats of models, in the order in which they are asked whether they recognise a file.
pub(super) const SYNTAXES: &[Syntax] = &[
    fam::SYNTAX,
    aut::SYNTAX,
    dot::SYNTAX,
    dot::MEALY,
    dot::MOORE,
    dot::DFA,
    vibes::SYNTAX,
    graphwalker::SYNTAX,
    diagram::XMI,
    diagram::ROSE,
    diagram::PLANTUML,
    diagram::MERMAID,
    requirements::AGAPE,
    requirements::TEMPLATE,
];

/// The format that the options name, or else the one that `source` is in.
pub(super) fn detect(source: &Source, options: &Options) -> Result<&'static Syntax> {
    let syntax = match &options.format {
        _ if source.is_folder() => Ok(&requirements::TEMPLATE),
        Some(name) => named(name),
        None => recognised(source),
    };
    syntax.map_err(|error| error.at(Location::whole(source.name())))
}

/// Whether a file in this format can have guards as text, or be a sequence diagram.
pub(super) fn may_depend_on_peer(syntax: &Syntax) -> bool {
    let diagrams = [diagram::XMI, diagram::ROSE, diagram::PLANTUML, diagram::MERMAID];
    diagrams.iter().chain(&[requirements::AGAPE, requirements::TEMPLATE]).any(|uml| uml.name == syntax.name)
}

/// About how much memory the parser of a format takes for a file of `size` bytes, before it next looks at
/// the limits.
pub(super) fn bytes_to_parse(syntax: &Syntax, size: usize) -> usize {
    match syntax.name {
        // The file is read in blocks, but its header reserves room for all transitions.
        name if name == aut::SYNTAX.name => size / 2,
        name if name == fam::SYNTAX.name => size,
        _ => size.saturating_mul(tuning::SYNTAX_TREE_BYTES_PER_BYTE),
    }
}

fn named(name: &str) -> Result<&'static Syntax> {
    SYNTAXES.iter().find(|syntax| syntax.name == name).ok_or_else(|| {
        let known = listed(SYNTAXES.iter().map(|syntax| syntax.name), SYNTAXES.len());
        Error::input(format!("unknown format `{name}`")).with_help(format!("use one of {known}"))
    })
}

fn recognised(source: &Source) -> Result<&'static Syntax> {
    if features::is_feature_model(source) {
        return Err(Error::input("this is a feature model, and says nothing of behaviour")
            .at(Location::new(source.name(), 1))
            .with_help(format!(
                "give it with {}, beside a model; or look at it with `refam features`",
                Setting::Features
            )));
    }
    foreign::refuse_if_like_xmi(source)?;
    if let Some(syntax) = Syntax::by_content(SYNTAXES, source) {
        return Ok(syntax);
    }
    foreign::refuse_if_known(source)?;
    // The extension only decides who reports the mistake in a file that nobody recognises.
    let syntax = Syntax::by_extension(SYNTAXES, source).unwrap_or(&fam::SYNTAX);
    if syntax.name == fam::SYNTAX.name {
        foreign::refuse_if_xml(source)?;
    }
    Ok(syntax)
}
