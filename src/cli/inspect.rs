//! `refam inspect`

use std::path::PathBuf;

use serde_json::{Value, json};

use super::context::{Context, Denied, Status};
use super::input::ModelArgs;
use super::scope::ScopeArgs;
use crate::Result;
use crate::answer::count_json;
use crate::features::Expr;
use crate::model::outline::Written;
use crate::model::{Deadlock, Finding, Inspection, Modality, OriginId, StateGraph};
use crate::report::Question;
use crate::text::{counted, grouped, last_steps};

/// How many faults of each kind the text shows without `--all`.
const SHOWN: usize = 10;

/// Show a model's modalities, dead and false-optional transitions, and deadlocks
#[derive(clap::Args)]
#[command(after_help = "Example:\n  refam inspect vending.fam --where Tea --deny dead,deadlock")]
pub(super) struct Args {
    /// The model
    model: PathBuf,
    /// List every transition with its modality, and every fault
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    input: ModelArgs,
    #[command(flatten)]
    scope: ScopeArgs,
}

impl Args {
    pub fn run(self, context: &Context) -> Result<Status> {
        let model = self.input.read(context, |reader| reader.listing_use_cases().model(&self.model))?;
        if let Some((states, transitions)) = model.drawn_counts() {
            context.asks(Question::Inspection(states, transitions));
        }
        context.rests_on(&[&model]);
        let scope = self.scope.scope(context, model.features())?;
        let model = model.state_graph(&scope, &context.limits)?;
        let (states, transitions) = model.drawn_counts();
        context.asks(Question::Inspection(states, transitions));
        let found = model.inspect(&scope, &context.limits)?;
        context.answer(self.json(&model, &found), self.text(&model, &found))?;
        let kinds = [
            (Denied::Dead, found.dead.len()),
            (Denied::FalseOptional, found.false_optional.len()),
            (Denied::Deadlock, found.deadlock_states),
        ];
        Ok(Status::of(kinds.iter().all(|(kind, count)| *count == 0 || !context.options.deny.contains(kind))))
    }

    fn json(&self, model: &StateGraph, found: &Inspection) -> Value {
        let mut keys = json!({
            "states": found.states,
            "transitions": found.modalities.len(),
            "must": found.count(Modality::Must),
            "optional": found.count(Modality::Optional),
            "prohibited": found.count(Modality::Prohibited),
            "dead": found.dead,
            "false_optional": found.false_optional,
            "hidden_deadlocks": found.hidden_deadlocks,
            "deadlocks": found.deadlocks,
            "product_count": count_json(found.product_count.as_ref()),
            "reachable_count": found.reachable_states.to_string(),
            "deadlocking_count": count_json(found.deadlocking_count.as_ref()),
        });
        if model.model.outline.is_some() {
            keys["compiled"] =
                json!({"states": found.reachable_states, "transitions": found.reachable_transitions});
        }
        if let Some(diagram) = model.model.diagram() {
            keys["diagram"] = json!(diagram);
        }
        if self.all {
            let each = found.modalities.iter().enumerate().map(|(at, modality)| {
                let (place, written) = (model.location(OriginId::new(at)), model.as_written(OriginId::new(at)));
                json!({"file": place.file(), "line": place.line(), "transition": written.show(), "modality": modality})
            });
            keys["modalities"] = each.collect();
        }
        keys
    }

    fn text(&self, model: &StateGraph, found: &Inspection) -> String {
        let mut text = summary(model, found);
        for (at, modality) in found.modalities.iter().enumerate().filter(|_| self.all) {
            let ((place, written), modality) = (
                (model.location(OriginId::new(at)), model.as_written(OriginId::new(at))),
                format!("{modality:?}").to_lowercase(),
            );
            text += &format!("  {modality:10}  {place}: {}\n", written.show());
        }
        let heading = ("dead transition", "no product can take it");
        text += &self.section(heading, &found.dead, found.dead.len(), dead);
        let heading = ("false-optional transition", "every product that gets there satisfies the guard");
        text += &self.section(heading, &found.false_optional, found.false_optional.len(), false_optional);
        let are_all_hidden =
            found.deadlocks.len() == found.deadlock_states && found.deadlocks.iter().all(|it| it.hidden);
        let noun = if are_all_hidden { "hidden deadlock" } else { "deadlock" };
        let heading = (noun, "some product gets there and can take no transition");
        text += &self.section(heading, &found.deadlocks, found.deadlock_states, deadlock);
        if !are_all_hidden {
            text += "  A state in which runs are meant to end is no deadlock once it is declared final.\n";
        }
        if found.dead.len() + found.false_optional.len() + found.deadlock_states == 0 {
            text += "\nNo dead or false-optional transition, and no deadlock.\n";
        }
        text
    }

    /// Lists `faults`, which are the first of `total`.
    fn section<T>(
        &self,
        (noun, meaning): (&str, &str),
        faults: &[T],
        total: usize,
        show: fn(&T) -> String,
    ) -> String {
        if faults.is_empty() {
            return String::new();
        }
        let shown = if self.all { faults.len() } else { faults.len().min(SHOWN) };
        let mut text = format!("\n{} ({meaning}):\n", counted(total, noun));
        text.extend(faults[..shown].iter().map(show));
        if shown < total {
            let way_to_more = match faults.len() {
                listed if listed == shown => String::new(),
                listed if listed == total => "; --all lists them".into(),
                listed => format!("; --all lists the first {}", grouped(listed)),
            };
            text += &format!("  and {} more{way_to_more}\n", grouped(total - shown));
        }
        text
    }
}

fn summary(model: &StateGraph, found: &Inspection) -> String {
    let size =
        |states, transitions| format!("{}, {}", counted(states, "state"), counted(transitions, "transition"));
    let products =
        found.product_count.as_ref().map_or("too many products to count".into(), |n| counted(n, "product"));
    let mut text = format!("{}: {}, {products}\n", model.name(), size(found.states, found.modalities.len()));
    if model.model.outline.is_some() {
        text += &format!("compiled: {}\n", size(found.reachable_states, found.reachable_transitions));
    }
    let [must, optional, prohibited] = [Modality::Must, Modality::Optional, Modality::Prohibited]
        .map(|modality| grouped(found.count(modality)));
    text + &format!(
        "transitions: {must} must (in every product), {optional} optional (in some), {prohibited} prohibited (in none)\n"
    )
}

fn transition(finding: &Finding, remark: &str) -> String {
    let written = Written::new(&finding.source, &finding.action, &finding.target);
    let written = Written { guard: finding.guard.clone(), ..written };
    format!("  {}: {}\n    {remark}\n", finding.location, written.show())
}

fn dead(finding: &Finding) -> String {
    let remark = match &finding.reached {
        _ if finding.blocked => {
            "its condition never holds there, or a component that shares it is never ready".into()
        }
        Expr::False => "no product gets there".into(),
        Expr::True => "no product satisfies its guards".into(),
        reached => format!("products get there only if {reached}"),
    };
    transition(finding, &remark)
}

fn false_optional(finding: &Finding) -> String {
    transition(finding, &format!("reached by {}", products(&finding.reached)))
}

fn deadlock(deadlock: &Deadlock) -> String {
    let Deadlock { location, state, when, product, trace, .. } = deadlock;
    let way = match trace.as_deref() {
        None => String::new(),
        Some([]) => " at the start".into(),
        Some(trace) => format!(" after {}", last_steps(trace)),
    };
    let stopped = if product.is_plain() {
        "the model".into()
    } else {
        format!("{}, such as {product}", products(when))
    };
    format!("  {location}: {state}\n    stops {stopped}{way}\n")
}

fn products(when: &Expr) -> String {
    if *when == Expr::True { "every product".into() } else { format!("the products with {when}") }
}
