//! Statements of `.fam` that stand in a diagram, as in `refam: features A, B`.

use std::sync::Arc;

use super::features::FeatureLines;
use super::lexer::{FAM, Level, Line};
use super::parser::Parser;
use super::scope::Scope;
use super::states::StateLines;
use super::tree::{Member, Statement};
use crate::cursor::Cursor;
use crate::features::{Expr, FeatureModel};
use crate::formats::syntax::Options;
use crate::{Location, Result, Warning};

/// Whether `text` is a `features` or a `constraint` line.
pub(in crate::formats) fn is_about_features(text: &str) -> bool {
    Cursor::new(text, FAM).eat_any(&["features", "constraint"]).is_some()
}

/// The feature model of the options, or else the one that such `remarks` declare.
pub(in crate::formats) fn feature_model<'a>(
    remarks: impl Iterator<Item = (&'a str, &'a Location)>,
    options: &Options,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Arc<FeatureModel>>> {
    let (mut features, mut scope) = (FeatureLines::default(), Scope::default());
    each_statement(remarks, &mut scope, warnings, |line, statement, scope| match statement {
        Statement::Features(statement) => features.add(line, &statement, scope),
        _ => Ok(()),
    })?;
    let model = features.finish(options, warnings, &mut scope.mistakes)?;
    scope.mistakes.finish().map(|()| model)
}

/// For `remarks` that are `final` lines: the position of each in `states`, and the products in which it is final.
pub(in crate::formats) fn final_states<'a>(
    remarks: impl Iterator<Item = (&'a str, &'a Location)>,
    states: &[&str],
    features: Arc<FeatureModel>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<(usize, Expr)>> {
    let (mut lines, mut scope) = (StateLines::default(), Scope::default());
    scope.features = Some(features);
    each_statement(remarks, &mut scope, warnings, |line, statement, scope| {
        let Statement::Member(Member::Final(statement)) = statement else { return Ok(()) };
        let when = scope.guard(statement.guard.as_ref())?;
        lines.add_final(line, &statement, &when, scope)
    })?;
    let finals = lines.finals_among(states, &mut scope.mistakes)?;
    scope.mistakes.finish().map(|()| finals)
}

fn each_statement<'a>(
    remarks: impl Iterator<Item = (&'a str, &'a Location)>,
    scope: &mut Scope,
    warnings: &mut Vec<Warning>,
    mut take: impl FnMut(&Line<'a>, Statement<'a>, &mut Scope) -> Result<()>,
) -> Result<()> {
    for (text, here) in remarks {
        let line = Line::remark(text, here.clone());
        let statement = Parser::new(&line, Level::Core, warnings).declaration();
        let taken = statement.and_then(|statement| take(&line, statement, scope));
        scope.mistakes.checked(&line, taken)?;
    }
    Ok(())
}
