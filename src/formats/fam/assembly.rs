//! From a file with components or data to its network: parse, declare, check, lower, and then relabel.

use std::collections::BTreeMap;

use super::check::check;
use super::document::{self, Document, Global};
use super::features::FeatureLines;
use super::foreign::Foreign;
use super::instances::{self, Instances, Renaming};
use super::lexer::{Level, Line, on_one_line};
use super::lines::Texts;
use super::lower::Lowering;
use super::mistakes::{Mistakes, unknown};
use super::properties;
use super::scope::Scope;
use super::states::INITIAL_HELP;
use super::tree::Relabelling;
use crate::formats::syntax::Options;
use crate::formats::syntax::initial::no_initial_state;
use crate::model::compose::Network;
use crate::model::{Model, ModelBuilder};
use crate::{Error, Location, Result, Warning};

pub(super) fn read(name: &str, text: &str, level: Level, options: &Options) -> Result<Model> {
    let (texts, mut warnings, mut mistakes) = (Texts::new(), Vec::new(), Mistakes::default());
    let document = document::parse(name, text, level, &texts, &mut warnings, &mut mistakes)?;
    let mut scope = Scope::default();
    (scope.mistakes, scope.given_constants) = (mistakes, options.constants.clone());
    let foreign = declare_globals(&document, &mut scope, options, &mut warnings)?;
    let instances = instances::plan(&document, &mut scope, &mut warnings)?;
    let before_instances = scope.checkpoint();
    document.components.iter().try_for_each(|component| check(component, &instances, &mut scope))?;
    scope.rewind(before_instances);
    scope.mistakes.finish()?;
    if instances.is_empty() && foreign.is_empty() {
        return Err(Error::input("there is no initial state")
            .with_help(INITIAL_HELP)
            .at(Location::new(name, 1)));
    }

    let mut builder = ModelBuilder::new(name, "");
    let mut network = lower(&instances, &foreign, &mut scope, &mut builder, options, &mut warnings)?;
    if scope.resolve_members(&network.components, before_instances) {
        network = lower(&instances, &foreign, &mut scope, &mut builder, options, &mut warnings)?;
    }
    network.first_names = network.channels.clone();
    relabel(&document.relabellings, &mut network, &mut scope)?;
    let shared = document.globals.iter().filter(|(_, global)| matches!(global, Global::Declaration(_)));
    network.definitions.splice(..0, shared.map(|(line, _)| (None, on_one_line(line.code))));
    network.declarations = scope.declarations();
    (network.variables, network.symbols) = (scope.variables, scope.symbols.names);

    scope.constants.extend(foreign.iter().flat_map(|foreign| foreign.model.constants.clone()));
    builder.constants = scope.constants.into_iter().collect();
    builder.start_was_given |= foreign.iter().any(|foreign| foreign.model.start_was_given);
    builder.features = scope.features;
    warnings.extend(foreign.iter().flat_map(Foreign::warnings));
    let mut seen = hashbrown::HashSet::new();
    builder.warnings = warnings.into_iter().filter(|warning| seen.insert(warning.to_string())).collect();
    properties::add(network.into_model(builder)?, &document.claims, options)
}

/// Puts the constants, types, shared variables, `def`s and features into `scope`. Gives the components that
/// come from other files, which are read for their features.
fn declare_globals<'a>(
    document: &'a Document<'a>,
    scope: &mut Scope<'a>,
    options: &Options,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Foreign<'a>>> {
    let (mut features, mut foreign) = (FeatureLines::default(), Vec::new());
    for (line, global) in &document.globals {
        let declared = match global {
            Global::Declaration(declaration) => scope.declare(declaration, "", &line.here),
            Global::Features(statement) => features.add(line, statement, scope),
        };
        scope.mistakes.checked(line, declared)?;
    }
    for (line, statement) in &document.foreign {
        let read = Foreign::read(line, statement, scope, options);
        scope.mistakes.lacks_features |= read.is_err();
        foreign.extend(scope.mistakes.checked(line, read)?);
    }
    let has_features = options.features.is_some()
        || features.declares()
        || foreign.iter().any(|it| it.model.declares_features);
    foreign
        .iter()
        .filter_map(|it| it.features(has_features, warnings))
        .for_each(|included| features.include(included));
    scope.features = features.finish(options, warnings, &mut scope.mistakes)?;
    foreign.iter_mut().try_for_each(|foreign| foreign.meet(scope.features.as_ref(), options))?;
    for (line, global) in &document.globals {
        if let Global::Declaration(declaration) = global {
            let checked = scope.check_function(declaration);
            scope.mistakes.checked(line, checked)?;
        }
    }
    Ok(foreign)
}

/// The network of all instances, still without its variables.
fn lower<'a>(
    instances: &[Instances<'a>],
    foreign: &[Foreign],
    scope: &mut Scope<'a>,
    builder: &mut ModelBuilder,
    options: &Options,
    warnings: &mut Vec<Warning>,
) -> Result<Network> {
    let mut unmarked_start = |states: &[String]| {
        let given = options.given_initial(states.iter().map(|state| (state.as_str(), state)), builder)?;
        given.cloned().ok_or_else(|| no_initial_state(INITIAL_HELP))
    };
    let mut lowering = Lowering::new(warnings, &mut unmarked_start);
    instances.iter().try_for_each(|instances| lowering.add(instances, scope, &options.limits))?;
    foreign.iter().try_for_each(|foreign| foreign.lower(&mut lowering.draft, scope, options))?;
    scope.mistakes.finish().map(|()| lowering.draft.network)
}

/// Applies the `hide` and `rename` lines to the whole system, after synchronisation.
fn relabel(lines: &[(Line, Relabelling)], network: &mut Network, scope: &mut Scope) -> Result<()> {
    let Network { channels, hidden_names, .. } = network;
    let mut by_name =
        BTreeMap::from_iter(channels.iter().enumerate().map(|(at, name)| (name.clone(), vec![at])));
    for (line, relabelling) in lines {
        let applied = renamings(relabelling, scope).and_then(|renamings| apply(renamings, &mut by_name));
        for (name, positions) in &by_name {
            for &at in positions {
                let before = std::mem::replace(&mut channels[at], name.clone());
                if name == "tau" && before != "tau" {
                    hidden_names.insert(at, before);
                }
            }
        }
        // Later lines may use the names that a wrong `rename` was to give.
        if scope.mistakes.checked(line, applied)?.is_none() && matches!(relabelling, Relabelling::Rename(_)) {
            break;
        }
    }
    scope.mistakes.finish()
}

fn renamings<'a>(relabelling: &Relabelling<'a>, scope: &mut Scope) -> Result<Vec<Renaming<'a>>> {
    match relabelling {
        Relabelling::Rename(renamings) => Renaming::all(renamings, scope),
        Relabelling::Hide(actions) => {
            let mut hidden = Vec::new();
            for action in actions {
                hidden.extend(scope.spellings(action)?.iter().map(|old| Renaming::new(old, "tau", action)));
            }
            Ok(hidden)
        }
    }
}

/// The renamings of one line happen at once, so that two actions can swap their names.
fn apply(renamings: Vec<Renaming>, channels_by_name: &mut BTreeMap<String, Vec<usize>>) -> Result<()> {
    let is_unknown =
        |renaming: &&Renaming| renaming.old == "tau" || !channels_by_name.contains_key(&renaming.old);
    if let Some(Renaming { old, span, .. }) = renamings.iter().find(is_unknown) {
        let visible = channels_by_name.keys().map(String::as_str).filter(|name| *name != "tau");
        return Err(unknown("action", old, visible).about(span));
    }
    let mut moved = Vec::new();
    for Renaming { old, new, .. } in renamings {
        if let Some(channels) = channels_by_name.remove(&old) {
            moved.push((new, channels));
        }
    }
    for (name, channels) in moved {
        channels_by_name.entry(name).or_default().extend(channels);
    }
    Ok(())
}
