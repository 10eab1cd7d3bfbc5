//! An inspection as JSON and as text.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Deadlock, Finding, Inspection, Modality};
use crate::Setting;
use crate::answer::count_json;
use crate::features::{Expr, Readable, Wording};
use crate::model::outline::Written;
use crate::model::{OriginId, Slip, StateGraph};
use crate::text::{counted, grouped, last_steps};

/// How many faults of each kind the text shows, unless it is to show all.
const SHOWN: usize = 10;

impl Inspection {
    /// The answer with every fault, and with every transition of the `graph` that was inspected.
    pub fn in_full<'a>(&'a self, graph: &'a StateGraph) -> impl Serialize + fmt::Display {
        Answer { found: self, graph: Some(graph) }
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Answer { found: self, graph: None }.fmt(f)
    }
}

impl Serialize for Inspection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Answer { found: self, graph: None }.serialize(serializer)
    }
}

struct Answer<'a> {
    found: &'a Inspection,
    /// Set if everything is listed.
    graph: Option<&'a StateGraph>,
}

impl Serialize for Answer<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let found = self.found;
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
            "slips": found.slips,
            "product_count": count_json(found.product_count.as_ref()),
            "reachable_count": found.reachable_states.to_string(),
            "deadlocking_count": count_json(found.deadlocking_count.as_ref()),
        });
        if found.is_compiled {
            keys["compiled"] =
                json!({"states": found.reachable_states, "transitions": found.reachable_transitions});
        }
        if let Some(diagram) = found.diagram {
            keys["diagram"] = json!(diagram);
        }
        if let Some(graph) = self.graph {
            let each = found.modalities.iter().enumerate().map(|(at, modality)| {
                let (place, written) = (graph.location(OriginId::new(at)), graph.as_written(OriginId::new(at)));
                json!({"file": place.file(), "line": place.line(), "transition": written.show(), "modality": modality})
            });
            keys["modalities"] = each.collect();
        }
        keys.serialize(serializer)
    }
}

impl fmt::Display for Answer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Inspection { modalities, dead, false_optional, deadlocks, deadlock_states, wording, .. } =
            self.found;
        write_sizes(f, self.found)?;
        if let Some(graph) = self.graph {
            for (at, modality) in modalities.iter().enumerate() {
                let (origin, modality) = (OriginId::new(at), format!("{modality:?}").to_lowercase());
                writeln!(
                    f,
                    "  {modality:10}  {}: {}",
                    graph.location(origin),
                    graph.as_written(origin).show_with_condition()
                )?;
            }
        }
        let meaning = "no product can take it";
        let lines = dead.iter().map(|finding| dead_lines(finding, wording));
        self.write_faults(f, "dead transition", meaning, lines, dead.len())?;
        let meaning = "every product that gets there satisfies the guard";
        let lines = false_optional.iter().map(|finding| false_optional_lines(finding, wording));
        self.write_faults(f, "false-optional transition", meaning, lines, false_optional.len())?;
        let are_all_hidden = deadlocks.len() == *deadlock_states && deadlocks.iter().all(|it| it.hidden);
        let noun = if are_all_hidden { "hidden deadlock" } else { "deadlock" };
        let meaning = "some product gets there and can take no transition";
        let lines = deadlocks.iter().map(|deadlock| deadlock_lines(deadlock, wording));
        self.write_faults(f, noun, meaning, lines, *deadlock_states)?;
        if !are_all_hidden {
            writeln!(
                f,
                "  A state in which runs are meant to end is no deadlock once it is declared final."
            )?;
        }
        if dead.len() + false_optional.len() + deadlock_states == 0 {
            writeln!(f, "\nNo dead or false-optional transition, and no deadlock.")?;
        }
        let (meaning, slips) = ("the model is valid, but may not say what was meant", &self.found.slips);
        self.write_faults(f, "likely slip", meaning, slips.iter().map(slip_lines), slips.len())
    }
}

impl Answer<'_> {
    /// Lists `faults`, which are the first of `total`.
    fn write_faults(
        &self,
        f: &mut fmt::Formatter<'_>,
        noun: &str,
        meaning: &str,
        faults: impl ExactSizeIterator<Item = String>,
        total: usize,
    ) -> fmt::Result {
        let known = faults.len();
        if known == 0 {
            return Ok(());
        }
        let shown = if self.graph.is_some() { known } else { known.min(SHOWN) };
        writeln!(f, "\n{} ({meaning}):", counted(total, noun))?;
        faults.take(shown).try_for_each(|fault| f.write_str(&fault))?;
        if shown == total {
            return Ok(());
        }
        write!(f, "  and {} more", grouped(total - shown))?;
        if known == shown {
            writeln!(f)
        } else if known == total {
            writeln!(f, "; {} lists them", Setting::AllFaults)
        } else {
            writeln!(f, "; {} lists the first {}", Setting::AllFaults, grouped(known))
        }
    }
}

fn write_sizes(f: &mut fmt::Formatter<'_>, found: &Inspection) -> fmt::Result {
    let size =
        |states, transitions| format!("{}, {}", counted(states, "state"), counted(transitions, "transition"));
    let products =
        found.product_count.as_ref().map_or("too many products to count".into(), |n| counted(n, "product"));
    writeln!(f, "{}: {}, {products}", found.name, size(found.states, found.modalities.len()))?;
    if found.is_compiled {
        writeln!(f, "compiled: {}", size(found.reachable_states, found.reachable_transitions))?;
    }
    let [must, optional, prohibited] = [Modality::Must, Modality::Optional, Modality::Prohibited]
        .map(|modality| grouped(found.count(modality)));
    writeln!(
        f,
        "transitions: {must} must (in every product), {optional} optional (in some), {prohibited} prohibited (in none)"
    )
}

fn transition(finding: &Finding, remark: &str) -> String {
    let written = Written::new(&finding.source, &finding.action, &finding.target);
    let written = Written { guard: finding.guard.clone(), ..written };
    format!("  {}: {}\n    {remark}\n", finding.location, written.show())
}

fn dead_lines(finding: &Finding, wording: &Wording) -> String {
    let remark = match &finding.reached {
        _ if finding.blocked => {
            "its condition never holds there, or a component that shares it is never ready".into()
        }
        Expr::False => "no product gets there".into(),
        reached => match wording.of(reached) {
            Readable::All => "no product satisfies its guards".into(),
            Readable::Exact(when) => format!("products get there only if {when}"),
            others => format!("reached only by {}", others.products()),
        },
    };
    transition(finding, &remark)
}

fn false_optional_lines(finding: &Finding, wording: &Wording) -> String {
    transition(finding, &format!("reached by {}", wording.of(&finding.reached).products()))
}

fn slip_lines(Slip { location, message, suggestion, .. }: &Slip) -> String {
    format!("  {location}: {message}\n    {suggestion}\n")
}

fn deadlock_lines(deadlock: &Deadlock, wording: &Wording) -> String {
    let Deadlock { location, state, when, product, trace, .. } = deadlock;
    let way = match trace.as_deref() {
        None => String::new(),
        Some([]) => " at the start".into(),
        Some(trace) => format!(" after {}", last_steps(trace)),
    };
    let stopped = match wording.of(when) {
        _ if product.is_plain() => "the model".into(),
        Readable::Listed(products) if products.len() == 1 => product.label(),
        stuck @ Readable::Listed(_) => format!("{stuck}; for example {}", product.label()),
        stuck => format!("{}, such as {}", stuck.products(), product.label()),
    };
    format!("  {location}: {state}\n    stops {stopped}{way}\n")
}
