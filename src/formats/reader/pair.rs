//! Reading two models that are to be compared. What one says can change the meaning of the other: its
//! features turn a diagram's text into guards, and its actions give a sequence diagram's messages their names.

use std::path::Path;
use std::sync::Arc;

use super::constants::require_constants;
use super::detect::{detect, may_depend_on_peer};
use super::{Draft, Reader};
use crate::Result;
use crate::design::interaction::Peer;
use crate::features::FeatureModel;
use crate::formats::syntax::source::{KeptSource, Source};
use crate::model::Model;

/// One of the two, as it is understood so far.
struct Side {
    reader: Reader,
    draft: Draft,
    /// The content of the file, if its meaning may depend on the other side.
    kept: Option<KeptSource>,
}

impl Reader {
    /// Reads two models that are to be compared, side by side: `first` with this reader, and
    /// `second` with `other`. If only one of them has a feature model, it serves both.
    ///
    /// # Errors
    /// As [`Reader::model`].
    pub fn pair(
        &self,
        first: impl AsRef<Path>,
        other: &Self,
        second: impl AsRef<Path>,
    ) -> Result<(Model, Model)> {
        let paths = (first.as_ref(), second.as_ref());
        let (first, second) = self
            .options
            .limits
            .join(|| Side::read(self, paths.0, other), || Side::read(other, paths.1, self));
        let (mut first, mut second) = (first?, second?);
        if self.options.initial == other.options.initial {
            self.options.check_initial_was_used(&[&first.draft.model, &second.draft.model])?;
        } else {
            self.options.check_initial_was_used(&[&first.draft.model])?;
            other.options.check_initial_was_used(&[&second.draft.model])?;
        }
        let declared = [&first.draft.model.constants, &second.draft.model.constants];
        if self.options.constants == other.options.constants {
            require_constants(self.expected_constants(), declared.into_iter().flatten())?;
        } else {
            require_constants(self.expected_constants(), declared[0])?;
            require_constants(other.expected_constants(), declared[1])?;
        }
        first.name_messages_after(&mut second.draft.model)?;
        second.name_messages_after(&mut first.draft.model)?;
        match (first.draft.model.declares_features, second.draft.model.declares_features) {
            (true, true) => Ok((first.draft.model, second.draft.model)),
            (true, false) => second.sharing(&first.draft.model.features).map(|it| (first.draft.model, it)),
            (false, true) => first.sharing(&second.draft.model.features).map(|it| (it, second.draft.model)),
            (false, false) => share_free_features(first.draft.alone()?, second.draft.alone()?),
        }
    }

    /// Reads an earlier version of `model`, whose feature model serves both if that has none.
    pub(super) fn earlier_version(&self, path: &Path, model: &Model) -> Result<Model> {
        let earlier = Side::read(self, path, self)?;
        if model.declares_features && !earlier.draft.model.declares_features {
            earlier.sharing(&model.features)
        } else {
            earlier.draft.alone()
        }
    }
}

impl Side {
    fn read(reader: &Reader, path: &Path, other: &Reader) -> Result<Self> {
        let mut reader = reader.clone();
        reader.options.guards_in_labels |=
            reader.options.features.is_none() && other.options.guards_in_labels;
        let source = Source::open(path)?;
        if !may_depend_on_peer(detect(&source, &reader.options)?) {
            return Ok(Self { draft: reader.draft(source)?, reader, kept: None });
        }
        let kept = source.keep()?;
        let draft = reader.draft(kept.open()?)?;
        Ok(Self { draft, reader, kept: Some(kept) })
    }

    /// Makes the model anew, after the reader was told more.
    fn reinterpret(&mut self) -> Result<()> {
        if let Some(kept) = &self.kept {
            self.draft = self.reader.draft(kept.open()?)?;
        }
        Ok(())
    }

    /// If this side alone is a sequence diagram, names its messages after the actions of `peer`.
    fn name_messages_after(&mut self, peer: &mut Model) -> Result<()> {
        if self.draft.model.is_scenario() && !peer.is_scenario() {
            self.reader.options.peer = Some(Arc::new(Peer::of(peer)));
            self.reinterpret()?;
            Peer::hide_untriggered(peer, &self.draft.model);
        }
        Ok(())
    }

    /// The model with the other side's `features`.
    fn sharing(mut self, features: &Arc<FeatureModel>) -> Result<Model> {
        if !self.draft.model.text_guards().is_empty() {
            self.reader.options.features = Some(features.clone());
            self.reinterpret()?;
        }
        self.draft.model.with_features(features.clone())
    }
}

fn share_free_features(mut first: Model, mut second: Model) -> Result<(Model, Model)> {
    let more = second.features.names().filter(|name| first.features.id(name).is_none());
    let union = Arc::new(FeatureModel::new(first.features.names().chain(more), [])?);
    (first.features, second.features) = (union.clone(), union);
    Ok((first, second))
}
