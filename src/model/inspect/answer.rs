//! An inspection as JSON and as text.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Deadlock, Finding, Inspection, Lines, Modality};
use crate::answer::count_json;
use crate::features::{Expr, Readable, Wording};
use crate::model::outline::Written;
use crate::model::{OriginId, Slip};
use crate::text::{counted, grouped, last_steps};
use crate::{BigUint, Setting};

/// How many faults of each kind the text shows, unless it is to show all.
const SHOWN: usize = 10;

impl Inspection {
    /// The answer with every fault, and with every written transition.
    pub fn in_full(&self) -> impl Serialize + fmt::Display {
        Answer { found: self, lists_all: true }
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Answer { found: self, lists_all: false }.fmt(f)
    }
}

impl Serialize for Inspection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Answer { found: self, lists_all: false }.serialize(serializer)
    }
}

struct Answer<'a> {
    found: &'a Inspection,
    lists_all: bool,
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
            "reachable_count": count_json(found.reachable_states.as_ref()),
            "deadlocking_count": count_json(found.deadlocking_count.as_ref()),
        });
        if let Lines::Outline(_) = found.lines {
            // Readers of JSON take numbers for doubles.
            let number = |count: &Option<BigUint>| {
                count
                    .as_ref()
                    .filter(|it| it.bits() <= f64::MANTISSA_DIGITS.into())
                    .and_then(|it| u64::try_from(it).ok())
            };
            keys["compiled"] = json!({"states": number(&found.reachable_states), "transitions": number(&found.reachable_transitions)});
        }
        if let Some(diagram) = found.diagram {
            keys["diagram"] = json!(diagram);
        }
        if self.lists_all {
            let each = found.modalities.iter().enumerate().map(|(at, modality)| {
                let (place, written) = (found.lines.location(OriginId::new(at)), found.lines.written(OriginId::new(at)));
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
        if self.lists_all {
            for (at, modality) in modalities.iter().enumerate() {
                let (origin, modality) = (OriginId::new(at), format!("{modality:?}").to_lowercase());
                writeln!(
                    f,
                    "  {modality:10}  {}: {}",
                    self.found.lines.location(origin),
                    self.found.lines.written(origin).show_with_condition()
                )?;
            }
        }
        let meaning = "no product can take it";
        let lines = dead.iter().map(|finding| dead_lines(finding, wording));
        self.write_faults(f, "dead transition", meaning, lines, &dead.len().into())?;
        let meaning = "every product that gets there satisfies the guard";
        let lines = false_optional.iter().map(|finding| false_optional_lines(finding, wording));
        self.write_faults(f, "false-optional transition", meaning, lines, &false_optional.len().into())?;
        let are_all_hidden =
            *deadlock_states == deadlocks.len().into() && deadlocks.iter().all(|it| it.hidden);
        let noun = if are_all_hidden { "hidden deadlock" } else { "deadlock" };
        let meaning = "some product gets there and can take no transition";
        let lines = deadlocks.iter().map(|deadlock| deadlock_lines(deadlock, wording));
        self.write_faults(f, noun, meaning, lines, deadlock_states)?;
        if !are_all_hidden {
            writeln!(
                f,
                "  A state in which runs are meant to end is no deadlock once it is declared final."
            )?;
        }
        if dead.is_empty() && false_optional.is_empty() && deadlocks.is_empty() {
            writeln!(f, "\nNo dead or false-optional transition, and no deadlock.")?;
        }
        let (meaning, slips) = ("the model is valid, but may not say what was meant", &self.found.slips);
        self.write_faults(f, "likely slip", meaning, slips.iter().map(slip_lines), &slips.len().into())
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
        total: &BigUint,
    ) -> fmt::Result {
        let known = faults.len();
        if known == 0 {
            return Ok(());
        }
        let shown = if self.lists_all { known } else { known.min(SHOWN) };
        writeln!(f, "\n{} ({meaning}):", counted(total, noun))?;
        faults.take(shown).try_for_each(|fault| f.write_str(&fault))?;
        if *total == shown.into() {
            return Ok(());
        }
        write!(f, "  and {} more", grouped(total - shown))?;
        if known == shown {
            writeln!(f)
        } else if *total == known.into() {
            writeln!(f, "; {} lists them", Setting::AllFaults)
        } else {
            writeln!(f, "; {} lists {} of them", Setting::AllFaults, grouped(known))
        }
    }
}

fn write_sizes(f: &mut fmt::Formatter<'_>, found: &Inspection) -> fmt::Result {
    let products =
        found.product_count.as_ref().map_or("too many products to count".into(), |n| counted(n, "product"));
    let (states, transitions) =
        (counted(found.states, "state"), counted(found.modalities.len(), "transition"));
    writeln!(f, "{}: {states}, {transitions}, {products}", found.name)?;
    if let (Lines::Outline(_), Some(states)) = (&found.lines, &found.reachable_states) {
        let transitions =
            found.reachable_transitions.as_ref().map(|count| format!(", {}", counted(count, "transition")));
        writeln!(f, "compiled: {}{}", counted(states, "state"), transitions.unwrap_or_default())?;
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
