//! The features of an automaton: those of `FM`, and one for each may transition of a modal system.

use super::drawing::{Arrow, Convention, Drawing};
use super::labels::FTS4VMC;
use super::text::unescaped;
use crate::distinct::Distinct;
use crate::features::feature_model::{Feature, Rule};
use crate::features::parse::is_word_char;
use crate::features::{Expr, FeatureModel};
use crate::model::ModelBuilder;
use crate::text::{listed, normalise};
use crate::{Error, Result, Warning};

/// Makes each may transition optional, by a feature that no other transition has.
pub(super) struct MayTransitions {
    /// FTS4VMC writes a modal system as it writes a family, but with dashed edges in place of guards.
    dashed_is_may: bool,
    names: Distinct,
    features: Vec<Expr>,
}

impl MayTransitions {
    pub fn new(drawing: &Drawing, warnings: &mut Vec<Warning>) -> Self {
        let Drawing { attributes, arrows, convention, .. } = drawing;
        let has_guards =
            attributes.get("FM").is_some() || arrows.iter().any(|arrow| arrow.label.contains('|'));
        // It cuts each label off at the bar, which leaves a blank.
        let is_from_fts4vmc = *convention == Convention::Fts4vmc
            && (attributes.get("name").is_some() || arrows.iter().all(|arrow| arrow.label.ends_with(' ')));
        let dashed_is_may = is_from_fts4vmc && !has_guards;
        let is_in_doubt = |arrow: &&Arrow| {
            arrow.attributes.has_style("dashed") && arrow.attributes.value("modality").is_empty()
        };
        if !is_from_fts4vmc && let Some(arrow) = arrows.iter().find(is_in_doubt) {
            let note = "a dashed edge is read like any other; give it `modality=MAY` if it is optional";
            warnings.push(Warning::new(note).at(drawing.at(arrow.line)));
        }
        Self { dashed_is_may, names: Distinct::default(), features: Vec::new() }
    }

    /// The products that have the transition of `arrow` with this `action`.
    pub fn condition(&mut self, drawing: &Drawing, arrow: &Arrow, action: &str) -> Result<Expr> {
        let is_may = match arrow.attributes.value("modality") {
            "" => self.dashed_is_may && arrow.attributes.has_style("dashed"),
            modality if modality.eq_ignore_ascii_case("may") => true,
            modality if modality.eq_ignore_ascii_case("must") => false,
            other => {
                return Err(Error::input(format!("unknown modality `{other}`"))
                    .about(other)
                    .with_help("write `MAY` or `MUST`"));
            }
        };
        if !is_may {
            return Ok(Expr::True);
        }
        let [source, target] = [arrow.source, arrow.target].map(|state| &drawing.states[state].name);
        let name = normalise(&format!("may_{source}_{action}_{target}")).replace(|c| !is_word_char(c), "_");
        let feature = Expr::feature(self.names.spelt(name, |name, number| format!("{name}_{number}")));
        self.features.push(feature.clone());
        Ok(feature)
    }
}

/// Gives `builder`, which has all its guards by now, the feature model that the file declares.
pub(super) fn declare(drawing: &Drawing, may: &MayTransitions, builder: &mut ModelBuilder) -> Result<()> {
    let mut model = FeatureModel::default();
    let written = drawing.attributes.get("FM");
    let here = drawing.at(written.map_or(1, |written| written.line));
    let formula = match written {
        Some(written) => FTS4VMC.parse_at(&unescaped(&written.value, &[]), &here, &mut builder.warnings)?,
        None => Expr::True,
    };
    declare_new(&mut model, may.features.iter().chain([&formula]))?;
    let declared = model.len();
    declare_new(&mut model, builder.guards())?;
    if model.len() > declared {
        // Guards with no feature model may yet get one from the other side of a comparison.
        if written.is_none() {
            return Ok(());
        }
        let free = listed(model.names().skip(declared), 8);
        let note = format!("these features are not in `FM`, so they are free: {free}");
        builder.warnings.push(Warning::new(note).at(here.clone()));
    }
    if model.len() == 0 && formula == Expr::True {
        return Ok(());
    }
    // One constraint for each conjunct lets a conflict be named exactly.
    for part in if let Expr::And(parts) = formula { parts } else { vec![formula] } {
        model.constrain(Rule::Formula(part), here.clone())?;
    }
    builder.features(model);
    Ok(())
}

fn declare_new<'a>(model: &mut FeatureModel, exprs: impl IntoIterator<Item = &'a Expr>) -> Result<()> {
    for name in exprs.into_iter().flat_map(Expr::features) {
        if model.id(name).is_none() {
            model.declare(Feature { name: name.clone(), is_abstract: false, parent: None })?;
        }
    }
    Ok(())
}
