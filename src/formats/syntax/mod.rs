//! What all formats build on: an open input, scanning, XML, JSON, tables, and the options of reading.

pub(super) mod cache;
pub(super) mod expression;
pub(super) mod initial;
pub(super) mod json;
mod options;
pub(super) mod scan;
pub(super) mod source;
pub(super) mod table;
pub(super) mod typing;
pub(crate) mod xml;

pub(super) use options::{Options, combine_freely};

use crate::Result;
use crate::model::Model;
use source::{Source, has_extension};

/// One format that a model can be read from, or a feature model.
///
/// The reader of a model ends with [`Options::build`].
pub(super) struct Syntax<Read = fn(Source, &Options) -> Result<Model>> {
    /// What the user calls it.
    pub name: &'static str,
    /// These only matter for a file that no format recognises.
    pub extensions: &'static [&'static str],
    /// Whether a file that starts with this text is in this format.
    pub recognises: fn(&str) -> bool,
    /// An error with no place is given the file's name.
    pub read: Read,
}

impl<Read> Syntax<Read> {
    /// The first of `syntaxes` that recognises the content of `source`.
    pub fn by_content<'s>(syntaxes: &'s [Self], source: &Source) -> Option<&'s Self> {
        let head = source.head();
        syntaxes.iter().find(|syntax| (syntax.recognises)(&head))
    }

    /// The first of `syntaxes` that has the extension of `source`.
    pub fn by_extension<'s>(syntaxes: &'s [Self], source: &Source) -> Option<&'s Self> {
        let fits = |extension: &&str| has_extension(source.path(), extension);
        syntaxes.iter().find(|syntax| syntax.extensions.iter().any(fits))
    }
}
