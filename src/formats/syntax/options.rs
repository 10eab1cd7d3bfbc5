//! What a format's reader is told besides the file.

use std::sync::Arc;

use crate::design::interaction::Peer;
use crate::features::FeatureModel;
use crate::model::{Model, ModelBuilder};
use crate::{Limits, Location, Result, Setting, Warning};

type ReadComponent = fn(&std::path::Path, Options) -> Result<Model>;

/// The settings of a [`crate::formats::Reader`], whose methods describe them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub features: Option<Arc<FeatureModel>>,
    pub format: Option<String>,
    pub diagram: Option<String>,
    pub initial: Option<String>,
    /// By the name of a constant: the text of the value that replaces its own.
    pub constants: std::collections::BTreeMap<String, String>,
    pub limits: Limits,
    pub visible_i: bool,
    /// Whether `.aut` files are in MERC's featured form.
    pub guards_in_labels: bool,
    pub lists_use_cases: bool,
    pub lifeline: Option<String>,
    pub oracles: Vec<std::path::PathBuf>,
    /// Reads a file in any format, which a `.fam` file has as a component.
    pub read_component: Option<ReadComponent>,
    /// The files that wait for this one to be read as their component, outermost first.
    pub including: Vec<std::path::PathBuf>,
    /// The model that a sequence diagram is read for comparison with.
    pub peer: Option<Arc<Peer>>,
}

impl Options {
    /// The same options, with this feature model in place of any other.
    pub fn with_features(&self, features: Arc<FeatureModel>) -> Self {
        Self { features: Some(features), ..self.clone() }
    }

    /// Finishes a format's work: a feature model that was given replaces the file's own.
    pub fn build(&self, mut builder: ModelBuilder) -> Result<Model> {
        if let Some(features) = &self.features {
            builder.features(features.clone());
        }
        builder.build()
    }
}

/// The warning for a file whose guards have these `names`, and which has no feature model.
pub(in crate::formats) fn combine_freely(names: &str, here: Location) -> Warning {
    Warning::new(format!(
        "there is no feature model, so {names} combine freely; give one with {}",
        Setting::Features
    ))
    .at(here)
}
