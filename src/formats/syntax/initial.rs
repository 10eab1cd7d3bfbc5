//! The start of a model that marks none, as the user names it.

use super::Options;
use crate::model::{Model, ModelBuilder};
use crate::text::{listed, nearest, normalise};
use crate::{Error, Location, Result, Setting};

impl Options {
    /// For a file that marks no start: the one of `states` that the user names, or `None`
    /// if no name was given. A state may be listed under several names. `builder` is told that the
    /// name was used.
    pub(in crate::formats) fn given_initial<'a, T: Copy + PartialEq>(
        &self,
        states: impl IntoIterator<Item = (&'a str, T)>,
        builder: &mut ModelBuilder,
    ) -> Result<Option<T>> {
        let Some(wanted) = &self.initial else { return Ok(None) };
        let states: Vec<_> = states.into_iter().collect();
        let mut named = states.iter().filter(|(name, _)| normalise(name) == *wanted).map(|&(_, state)| state);
        let Some(state) = named.next() else {
            let names = || states.iter().map(|&(name, _)| name);
            let help = match nearest(wanted, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("the states are {}", listed(names(), 12)),
            };
            return Err(Error::input(format!(
                "{} names `{wanted}`, but there is no such state",
                Setting::Initial
            ))
            .with_help(help));
        };
        if named.any(|other| other != state) {
            return Err(Error::input(format!(
                "{} names `{wanted}`, but several states have that name",
                Setting::Initial
            ))
            .with_help("rename one of them, or mark the start in the file"));
        }
        builder.start_was_given = true;
        Ok(Some(state))
    }

    /// For a file that marks no start: begins in the state of `builder` that the user names.
    /// `how_to_mark` is as for [`no_initial_state`].
    pub(in crate::formats) fn start_as_given(
        &self,
        builder: &mut ModelBuilder,
        how_to_mark: &str,
    ) -> Result<()> {
        let names = builder.state_names();
        let states = names.iter().map(|name| &**name).zip((0..).map(crate::model::StateId::new));
        builder.initial =
            self.given_initial(states, builder)?.ok_or_else(|| no_initial_state(how_to_mark))?;
        Ok(())
    }

    /// Fails if the name that the user gave is the start of none of `models`.
    pub(in crate::formats) fn check_initial_was_used(&self, models: &[&Model]) -> Result<()> {
        let Some(wanted) = &self.initial else { return Ok(()) };
        if models.iter().any(|model| model.start_was_given || model.initial_name() == *wanted) {
            return Ok(());
        }
        let (file, own) = (models[0].name(), models[0].initial_name());
        Err(Error::input(format!(
            "{} names `{wanted}`, but this model marks its own start, `{own}`",
            Setting::Initial
        ))
        .with_help("drop the option, or change the start in the file")
        .at(Location::whole(file)))
    }
}

/// The error for a file that marks no start. `how_to_mark` is the format's own way to mark one.
pub(in crate::formats) fn no_initial_state(how_to_mark: &str) -> Error {
    Error::input("there is no initial state")
        .with_help(format!("{how_to_mark}, or name one with {}", Setting::Initial))
}
