//! `.fam`, refam's own language. `docs/fam.md` describes it.
//!
//! `lines` cuts a file into statements, and the `parser` makes a `tree` of each, with the tokens of the
//! `lexer`. From there, a file takes one of two ways:
//!
//! - A plain list of transitions may be millions long, so `flat` turns each statement into part of the
//!   model at once, and keeps no tree.
//! - With components or data, `document` collects the statements of a file and its imports. `check`
//!   goes through each component once, for the names and types that `scope` gives. Then `lower` adds
//!   each instance to the network, `foreign` each model from another file, and `assembly` runs these stages.
//!
//! Either way, `properties` then resolves the formulas against the finished model, as it does for one in any format.

mod assembly;
mod check;
mod document;
mod draft;
mod effect;
mod features;
mod flat;
mod foreign;
mod instances;
mod lexer;
mod lines;
mod lower;
mod mistakes;
mod parser;
mod properties;
mod reach;
pub(super) mod remarks;
mod scope;
mod states;
mod tree;

use crate::Result;
use crate::formats::syntax::source::Source;
use crate::formats::syntax::{Options, Syntax};
use crate::model::Model;
use flat::Outcome;
pub(super) use lexer::{spell_action, spell_requirement, spell_state};

/// It has no mark of its own, and gets whatever no other format claims.
pub(super) const SYNTAX: Syntax = Syntax { name: "fam", extensions: &["fam"], recognises: |_| false, read };

fn read(source: Source, options: &Options) -> Result<Model> {
    let (name, text) = (source.name(), source.text()?);
    match flat::read(&name, &text, options)? {
        Outcome::Flat(model) => Ok(*model),
        Outcome::NeedsNetwork(level) => assembly::read(&name, &text, level, options),
    }
}
