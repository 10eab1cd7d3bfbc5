//! What the commands for test design share.

use std::path::Path;

use super::context::Context;
use crate::Result;
use crate::formats::Reader;

/// A reader for the options `--format`, `--diagram` and `--features`.
pub(super) fn reader(
    context: &Context,
    format: Option<&str>,
    diagram: Option<&str>,
    features: Option<&Path>,
) -> Result<Reader> {
    let reader = format.into_iter().fold(Reader::new().limits(&context.limits), Reader::format);
    let reader = diagram.into_iter().fold(reader, Reader::diagram);
    features.into_iter().try_fold(reader, Reader::features_from)
}
