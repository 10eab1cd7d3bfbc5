//! `.fam`, refam's own language. `docs/fam.md` describes it.
//!
//! The `parser` makes a statement of the `tree` from each line, with the tokens of the `lexer`.
//! From there, a file takes one of two ways:
//!
//! - A plain list of transitions may be millions long, so `flat` turns each statement into part of the
//!   model at once, and keeps no tree.
//! - With components or data, `document` collects the statements of a file and its imports. `check`
//!   goes through each component once, for the names and types that `scope` gives. Then `lower` adds
//!   each instance to the network, and `assembly` runs these stages.

mod assembly;
mod check;
mod document;
mod effect;
mod features;
mod flat;
mod instances;
mod lexer;
mod lower;
mod mistakes;
mod parser;
pub(super) mod remarks;
mod scope;
mod states;
mod tree;

use crate::Result;
use crate::formats::syntax::source::Source;
use crate::formats::syntax::{Options, Syntax};
use crate::model::Model;
pub(super) use lexer::{spell_action, spell_state};

/// It has no mark of its own, and gets whatever no other format claims.
pub(super) const SYNTAX: Syntax = Syntax { name: "fam", extensions: &["fam"], recognises: |_| false, read };

fn read(source: Source, options: &Options) -> Result<Model> {
    let (name, text) = (source.name(), source.text()?);
    flat::read(&name, &text, options)?.map_or_else(|| assembly::read(&name, &text, options), Ok)
}
