//! From a file with components or data to its network: parse, declare, check, lower, and then relabel.

use std::collections::BTreeMap;

use typed_arena::Arena;

use super::check::check;
use super::document::{self, Document, Global};
use super::features::FeatureLines;
use super::instances::{self, Renaming};
use super::lexer::Line;
use super::lower::Lowering;
use super::mistakes::unknown;
use super::scope::Scope;
use super::states::INITIAL_HELP;
use super::tree::Relabelling;
use crate::formats::syntax::Options;
use crate::formats::syntax::initial::no_initial_state;
use crate::model::compose::Network;
use crate::model::{Model, ModelBuilder};
use crate::{Error, Location, Result, Warning};

pub(super) fn read(name: &str, text: &str, options: &Options) -> Result<Model> {
    let (imported, mut scope, mut warnings) = (Arena::new(), Scope::default(), Vec::new());
    let document = document::parse(name, text, &imported, &mut warnings, &mut scope.mistakes)?;
    declare_globals(&document, &mut scope, options, &mut warnings)?;
    let all_instances = instances::plan(&document, &mut scope, &mut warnings)?;
    scope.dry_run(|scope| {
        document.components.iter().try_for_each(|component| check(component, &all_instances, scope))
    })?;
    scope.mistakes.finish()?;
    if all_instances.is_empty() {
        return Err(Error::input("there is no initial state")
            .with_help(INITIAL_HELP)
            .at(Location::new(name, 1)));
    }

    let mut builder = ModelBuilder::new(name, "");
    let mut unmarked_start = |states: &[String]| {
        let given =
            options.given_initial(states.iter().map(|state| (state.as_str(), state)), &mut builder)?;
        given.cloned().ok_or_else(|| no_initial_state(INITIAL_HELP))
    };
    let mut lowering = Lowering::new(&mut warnings, &mut unmarked_start);
    for instances in &all_instances {
        lowering.add(instances, &mut scope, &options.limits)?;
    }
    scope.mistakes.finish()?;
    let mut network = lowering.network;
    relabel(&document.relabellings, &mut network, &mut scope)?;
    (network.variables, network.symbols) = (scope.variables, scope.symbols.names);

    builder.features = scope.features;
    let mut seen = hashbrown::HashSet::new();
    builder.warnings = warnings.into_iter().filter(|warning| seen.insert(warning.to_string())).collect();
    network.into_model(builder)
}

/// Puts the constants, types, shared variables and features into `scope`.
fn declare_globals(
    document: &Document,
    scope: &mut Scope,
    options: &Options,
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let mut features = FeatureLines::default();
    for (line, global) in &document.globals {
        let declared = match global {
            Global::Declaration(declaration) => scope.declare(declaration, ""),
            Global::Features(statement) => features.add(line, statement, scope),
        };
        scope.mistakes.checked(line, declared)?;
    }
    scope.features = features.finish(options, warnings, &mut scope.mistakes)?;
    Ok(())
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
