//! What a complete suite guarantees, in words and as JSON.

use std::fmt;
use std::ops::RangeInclusive;

use serde::Serialize;

use super::machine::Machine;
use crate::Setting;
use crate::answer::{first_lines, section};
use crate::features::{Expr, Readable, Scope, Wording};
use crate::model::{ActionKind, Model, StateGraph, TransitionId};
use crate::refine::Relation;
use crate::text::{counted, grouped};

/// What it means if a system passes a complete suite: it conforms, if it is deterministic and has at most
/// `n + k` states, where `n` is the size of its product's minimal form.
///
/// ```
/// use refam::features::Scope;
/// use refam::suite::{Cover, Criteria, Deriver, Refusals};
///
/// let text = "initial off \n off -> on : press \n on -> off : release";
/// let model = refam::formats::Reader::new().parse("switch.fam", text)?;
/// let deriver = Deriver::new(Criteria::new(Cover::Complete, Refusals::All)).extra_states(1);
/// let guarantee = deriver.derive(&model, &Scope::all(), &Default::default())?.guarantee.unwrap();
/// assert_eq!(guarantee.states, Some(2..=2));
/// assert!(guarantee.to_string().contains("at most 3 states"));
/// # Ok::<(), refam::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Guarantee {
    /// The relation under which the system conforms.
    pub relation: Relation,
    /// `k`.
    pub extra_states: usize,
    /// From the least `n` of a product to the greatest, unless counting was too costly.
    #[serde(serialize_with = "least_and_most")]
    pub states: Option<RangeInclusive<usize>>,
    /// The states that unspecified inputs leave impossible to tell apart, or the first of very many.
    pub lookalikes: Vec<Lookalikes>,
    /// How many such pairs there are.
    pub lookalike_count: usize,
    /// The products for which it is assumed that the system is never in one state for both of such a pair.
    pub assuming_when: Expr,
    /// Whether it is only for a user who waits for the outputs that are due. The tests always wait, so they never see a
    /// plain action that is wrongly accepted then, nor the `races`.
    pub assumes_waiting: bool,
    /// The transitions that take an input or a plain action while an output is due, each with its place.
    pub races: Vec<String>,
    /// The products that have no guarantee, since the user's `only_when` keeps a test from them.
    pub withheld_when: Expr,
    #[serde(skip)]
    pub(super) asked: Asked,
}

/// Two states that no test can tell apart, although they are not equivalent.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Lookalikes {
    /// Their names.
    pub states: [String; 2],
    /// The products in which that is so.
    pub when: Expr,
}

/// What the text says about the question.
#[derive(Clone, Debug)]
pub(super) struct Asked {
    /// The words for the products, if the model has features.
    products: Option<&'static str>,
    has_outputs: bool,
    /// Whether testing that inputs are ignored could tell more states apart.
    could_ignore_inputs: bool,
    wording: Wording,
}

impl Asked {
    pub fn new(model: &Model, scope: &Scope, machine: &Machine, wording: Wording) -> Self {
        let products = match scope.products() {
            _ if model.features().len() == 0 => None,
            Some(_) => Some("each listed product"),
            None if *scope.condition() == Expr::True => Some("each product"),
            None => Some("each chosen product"),
        };
        let ignores_inputs = machine.refusable.iter().any(|&it| machine.kind(it) == ActionKind::Input);
        let has_outputs = machine.has_outputs;
        Self { products, has_outputs, could_ignore_inputs: has_outputs && !ignores_inputs, wording }
    }
}

/// A line of [`Guarantee::races`].
pub(super) fn race(graph: &StateGraph, step: TransitionId) -> String {
    format!("{}: {}", graph.first_location(step), graph.show(graph.transition(step)))
}

fn least_and_most<S: serde::Serializer>(
    sizes: &Option<RangeInclusive<usize>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    sizes
        .as_ref()
        .map(|sizes| serde_json::json!({"least": sizes.start(), "most": sizes.end()}))
        .serialize(serializer)
}

impl Guarantee {
    /// The sentences on `n + k`.
    fn write_bound(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { relation, extra_states, states, asked, .. } = self;
        let extra = counted(extra_states, "extra state");
        match asked.products {
            Some(products) => writeln!(f, "Complete for {products}, with {extra}:")?,
            None => writeln!(f, "Complete with {extra}:")?,
        }
        let (tests, owner) = match asked.products {
            Some(_) => ("its product's tests", "the product's"),
            None => ("all tests", "the model's"),
        };
        let common_size =
            states.as_ref().filter(|sizes| sizes.start() == sizes.end()).map(|sizes| *sizes.start());
        let bound = match common_size {
            Some(size) => counted(size.saturating_add(*extra_states), "state"),
            None if *extra_states == 0 => "n states".into(),
            None => format!("n + {} states", grouped(extra_states)),
        };
        writeln!(
            f,
            "  Every deterministic system with at most {bound} that passes {tests} conforms under {relation}."
        )?;
        match (common_size, states) {
            (Some(size), _) => write!(f, "  The size of {owner} minimal form is {}.", grouped(size))?,
            (None, Some(sizes)) => {
                let (least, most) = (grouped(sizes.start()), grouped(sizes.end()));
                write!(f, "  Here n is the size of {owner} minimal form, from {least} to {most}.")?;
            }
            (None, None) => write!(f, "  Here n is the size of {owner} minimal form.")?,
        }
        if asked.has_outputs {
            write!(f, " A state is where the system waits for input.")?;
        }
        writeln!(f)
    }

    fn write_lookalikes(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.lookalikes.is_empty() {
            return Ok(());
        }
        writeln!(
            f,
            "\nUnspecified inputs leave {} of states impossible to tell apart:",
            counted(self.lookalike_count, "pair")
        )?;
        let line = |Lookalikes { states: [one, other], when }: &Lookalikes| {
            format!("`{one}` and `{other}`{}", self.asked.wording.of(when).clause())
        };
        f.write_str(&first_lines("  ", self.lookalikes.iter().map(line)))?;
        if self.assuming_when == Expr::False {
            writeln!(f, "The tests go further wherever that matters, so the guarantee holds all the same.")?;
        } else {
            writeln!(
                f,
                "Making up for that would take too many tests, so a step to the wrong one of a pair can go unnoticed."
            )?;
        }
        if self.asked.could_ignore_inputs {
            writeln!(
                f,
                "To tell more apart, specify more inputs, or give {} if the system ignores them.",
                Setting::IgnoredInputs
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Guarantee {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_bound(f)?;
        let products = |when: &Expr| match self.asked.wording.of(when) {
            Readable::All => String::new(),
            Readable::Exact(when) => format!(" where {when}"),
            others => format!(" for {}", others.products()),
        };
        if self.assuming_when != Expr::False {
            let products = products(&self.assuming_when);
            writeln!(
                f,
                "  But{products} that holds only if the system is never in one state for both of a pair below."
            )?;
        }
        if self.assumes_waiting {
            writeln!(
                f,
                "  That says nothing of what happens if an input or an action does not wait for the outputs that are due."
            )?;
        }
        if self.withheld_when != Expr::False {
            let products = products(&self.withheld_when);
            writeln!(f, "  There is no guarantee{products}, since an only_when holds back a test.")?;
        }
        self.write_lookalikes(f)?;
        f.write_str(&section("Not tested while an output is due", self.races.iter().cloned()))
    }
}
