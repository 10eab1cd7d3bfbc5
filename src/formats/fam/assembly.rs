//! Putting components together: `instance`, `rename` and `hide`.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::INITIAL_HELP;
use super::component::{Channels, Instance};
use super::cursor::Cursor;
use super::document::{Document, Line, Template};
use super::names::{Names, combinations};
use crate::features::Expr;
use crate::features::parse::REFAM;
use crate::formats::syntax::Options;
use crate::formats::syntax::initial::no_initial_state;
use crate::model::compose::Network;
use crate::model::{Action, ActionKind, Model, ModelBuilder};
use crate::text::{counted, listed, nearest};
use crate::{Error, Limit, Location, Result, Warning};

const INSTANCE_HELP: &str =
    "write `instance left = Door(1) [Guard] rename open as openLeft`; only `Door` is needed";

/// `old as new`.
pub(super) struct Renaming {
    pub old: String,
    pub new: String,
    pub is_used: Cell<bool>,
}

pub(super) fn read(name: &str, text: &str, options: &Options) -> Result<Model> {
    let mut document = Document::default();
    document.read(name, text)?;
    let Document { templates, instances, relabellings, features, mut names, mut warnings, .. } = document;
    let mut planned = Vec::new();
    for line in &instances {
        let more = plan(line, &templates, &mut names, &mut warnings);
        planned.extend(more.map_err(|error| error.or_help(INSTANCE_HELP).at(line.here.clone()))?);
        Limit::Instances.check(planned.len()).map_err(|error| error.at(line.here.clone()))?;
    }
    let planned = with_defaults(planned, &templates, &mut warnings);
    if planned.is_empty() {
        return Err(Error::input("there is no initial state")
            .with_help(INITIAL_HELP)
            .at(Location::new(name, 1)));
    }

    names.features = features.finish(options, &mut warnings)?.map(Into::into).or(options.features.clone());
    let (mut network, mut channels) = (Network::default(), Channels::default());
    let mut builder = ModelBuilder::new(name, "");
    let mut unmarked_start = |states: &[String]| {
        let given =
            options.given_initial(states.iter().map(|state| (state.as_str(), state)), &mut builder)?;
        given.cloned().ok_or_else(|| no_initial_state(INITIAL_HELP))
    };
    for instance in &planned {
        options.limits.check()?;
        instance.add_to(&mut network, &mut channels, &mut names, &mut warnings, &mut unmarked_start)?;
    }
    relabel(&relabellings, &mut network.channels, &mut names)?;
    (network.variables, network.symbols) = (names.variables, names.symbols.names);

    builder.features = names.features;
    let mut seen = hashbrown::HashSet::new();
    builder.warnings = warnings.into_iter().filter(|warning| seen.insert(warning.to_string())).collect();
    network.into_model(builder)
}

/// The instances that one line asks for: one for each combination of its arguments' values.
fn plan<'a>(
    line: &Line,
    templates: &'a [Template],
    names: &mut Names,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Instance<'a>>> {
    let text = names.interpolate(&line.text)?;
    let mut words = Cursor { rest: &text };
    let first = words.identifier()?;
    let (given, wanted) = if words.eat("=") { (Some(first), words.identifier()?) } else { (None, first) };
    let template = templates.iter().find(|template| template.name == wanted).ok_or_else(|| {
        unknown("component", &wanted, templates.iter().map(|template| template.name.as_str()))
    })?;
    let mut arguments = Vec::new();
    if words.eat("(") {
        arguments = words.list(|words| names.values(words))?;
        words.expect(")")?;
    }
    if arguments.len() != template.parameters.len() {
        let takes = counted(template.parameters.len(), "argument");
        return Err(Error::input(format!("`{wanted}` takes {takes}, and is given {}", arguments.len())));
    }
    let presence = words.bracketed()?.map(|text| REFAM.parse_at(text, &line.here, warnings)).transpose()?;
    let renamings: std::rc::Rc<[_]> =
        if words.eat("rename") { words.list(renaming)?.into() } else { [].into() };
    words.end()?;
    let combinations = combinations(&arguments)?;
    let is_single = combinations.len() == 1;
    let instance = |arguments: Vec<_>| {
        let mut name = given.clone().unwrap_or_else(|| wanted.clone());
        let is_named = is_single && given.is_some();
        if !arguments.is_empty() && !is_named {
            name +=
                &format!("({})", Vec::from_iter(arguments.iter().map(|value| names.show(value))).join(","));
        }
        let (presence, renamings) = (presence.clone().unwrap_or(Expr::True), renamings.clone());
        Instance { name, template, arguments, presence, renamings, here: line.here.clone() }
    };
    Ok(combinations.into_iter().map(instance).collect())
}

/// Adds one instance of each component that no `instance` line names, and sorts by component.
fn with_defaults<'a>(
    mut planned: Vec<Instance<'a>>,
    templates: &'a [Template],
    warnings: &mut Vec<Warning>,
) -> Vec<Instance<'a>> {
    let mut all = Vec::new();
    for template in templates {
        let before = all.len();
        all.extend(planned.extract_if(.., |instance| instance.template.name == template.name));
        let (name, here) = (template.name.clone(), template.here.clone());
        if all.len() == before && template.parameters.is_empty() {
            all.push(Instance {
                name,
                template,
                arguments: vec![],
                presence: Expr::True,
                renamings: [].into(),
                here,
            });
        } else if all.len() == before {
            let note = format!("`{name}` is left out, since no `instance` line gives it its arguments");
            warnings.push(Warning::new(note).at(here));
        }
    }
    all
}

/// The name of an action or a feature, with no mark and no arguments.
fn plain_name(words: &mut Cursor) -> Result<String> {
    Ok(crate::text::normalise(Action::new(&words.action()?).name()).into())
}

fn renaming(words: &mut Cursor) -> Result<Renaming> {
    let kind = |mut words: Cursor| words.action().map(|label| Action::new(&label).kind());
    let (before, old) = (kind(*words)?, plain_name(words)?);
    words.expect("as")?;
    let (after, new) = (kind(*words)?, plain_name(words)?);
    if matches!(after, ActionKind::Input | ActionKind::Output) && after != before {
        return Err(Error::input(format!("renaming `{old}` cannot make it an input or an output"))
            .with_help("rename just the name, and put the mark on the transitions"));
    }
    Ok(Renaming { old, new, is_used: Cell::new(false) })
}

/// Applies the `hide` and `rename` lines to the whole system, after synchronisation.
fn relabel(lines: &[Line], channels: &mut [String], names: &mut Names) -> Result<()> {
    let mut by_name =
        BTreeMap::from_iter(channels.iter().enumerate().map(|(at, name)| (name.clone(), vec![at])));
    for line in lines {
        let here = |error: Error| error.at(line.here.clone());
        let renamings = renamings(&line.text, names).map_err(here)?;
        if let Some(unused) =
            renamings.iter().find(|each| each.old == "tau" || !by_name.contains_key(&each.old))
        {
            let visible = by_name.keys().map(String::as_str).filter(|name| *name != "tau");
            return Err(here(unknown("action", &unused.old, visible)));
        }
        // Those of one line happen at once, so that two actions can swap their names.
        let moved = Vec::from_iter(
            renamings.into_iter().filter_map(|each| Some((each.new, by_name.remove(&each.old)?))),
        );
        moved.into_iter().for_each(|(name, moved)| by_name.entry(name).or_default().extend(moved));
    }
    for (name, positions) in by_name {
        positions.into_iter().for_each(|at| channels[at].clone_from(&name));
    }
    Ok(())
}

/// What a `hide` or a `rename` line says.
fn renamings(text: &str, names: &mut Names) -> Result<Vec<Renaming>> {
    let text = names.interpolate(text)?;
    let mut words = Cursor { rest: &text };
    let hidden = |words: &mut Cursor| {
        Ok(Renaming { old: plain_name(words)?, new: "tau".into(), is_used: Cell::new(false) })
    };
    let renamings = if words.eat("rename") {
        words.list(renaming)
    } else {
        words.expect("hide").and_then(|()| words.list(hidden))
    };
    let renamings = renamings.and_then(|renamings| words.end().map(|()| renamings));
    renamings.map_err(|error| error.or_help("write `hide a, b` or `rename a as b, c as d`"))
}

pub(super) fn renamed<'a>(name: &'a str, renamings: &'a [Renaming]) -> &'a str {
    let renaming = renamings.iter().find(|renaming| renaming.old == name);
    renaming.inspect(|renaming| renaming.is_used.set(true)).map_or(name, |renaming| &renaming.new)
}

pub(super) fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Error {
    let help = match nearest(name, known.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("the names here are: {}", listed(known, 12)),
    };
    Error::input(format!("unknown {what} `{name}`")).with_help(help)
}
