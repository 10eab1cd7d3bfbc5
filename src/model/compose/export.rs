//! A network as JSON, from which the report's script works out steps as `steps.rs` does.
//!
//! `src/report/page/script/network.mjs` has the types. A browser test compares its steps with the explorer's.

use serde_json::{Value, json};

use super::composition::Composition;
use super::{Domain, Role, Rule, Term, Update, Variable};
use crate::features::Expr;
use crate::model::ActionKind;

/// A network whose rules have more terms than this, at some 50 bytes each, would make a page too large to open.
const MOST_TERMS: usize = 300_000;
/// What a rule takes apart from its terms, counted in terms.
const TERMS_OF_A_RULE: usize = 3;

/// Gives the position by which the script knows a guard.
pub(crate) type Guards<'a> = &'a mut dyn FnMut(Expr) -> usize;

impl Composition {
    /// `None` if it is too large.
    pub(super) fn to_json(&self, guard: Guards) -> Option<Value> {
        let network = &self.network;
        let size = |rule: &Rule| TERMS_OF_A_RULE + rule.terms().flat_map(Term::subterms).count();
        if network.rules.iter().map(size).sum::<usize>() > MOST_TERMS {
            return None;
        }
        let components = Value::from_iter(network.components.iter().enumerate().map(|(at, component)| {
            let locals = (0..component.local_state_count()).map(|local| {
                let final_when = network.finals.get(&(at, local)).cloned().unwrap_or(Expr::False);
                json!({"written": component.written_state(local), "final": guard(final_when)})
            });
            let (locals, presence) = (Value::from_iter(locals), guard(component.presence.clone()));
            json!({"states": component.states, "locals": locals, "initial": component.initial, "presence": presence})
        }));
        let channels =
            network.channels.iter().zip(&self.channels).enumerate().map(|(at, (name, channel))| {
                let unhidden = network.hidden_names.get(&at);
                json!({
                    "name": unhidden.unwrap_or(name),
                    "isHidden": unhidden.is_some(),
                    "listeners": channel.listeners,
                    "isOpen": channel.is_open,
                })
            });
        Some(json!({
            "components": components,
            "variables": Value::from_iter(network.variables.iter().map(variable)),
            "channels": Value::from_iter(channels),
            "symbols": network.symbols,
            "rules": Value::from_iter(network.rules.iter().map(|rule| self.rule_to_json(rule, guard))),
        }))
    }

    fn rule_to_json(&self, rule: &Rule, guard: Guards) -> Value {
        let kind = if rule.kind == ActionKind::Internal { "tau" } else { rule.kind.mark() };
        let arguments = rule.arguments.iter().map(|(value, own)| json!([term(value, guard), domain(own)]));
        let arguments = Value::from_iter(arguments);
        json!({
            "component": rule.component,
            "source": rule.source,
            "target": rule.target,
            "channel": rule.channel,
            "kind": kind,
            "guard": guard(self.network.guard_of(rule).clone()),
            "line": rule.origin.map(|origin| origin.index()),
            "arguments": arguments,
            "condition": term(&rule.condition, guard),
            "updates": Value::from_iter(rule.updates.iter().map(|it| update(it, guard))),
        })
    }
}

fn variable(variable: &Variable) -> Value {
    let role = match variable.role {
        Role::Scalar => "scalar",
        Role::Length => "length",
        Role::Item { .. } => "item",
    };
    json!({
        "name": variable.name,
        "role": role,
        "domain": domain(&variable.domain),
        "initial": number(variable.initial),
        "saturates": variable.saturates,
    })
}

fn update(Update { operation, place, width, value }: &Update, guard: Guards) -> Value {
    json!({
        "operation": format!("{operation:?}"),
        "start": place.among.start,
        "offset": term(&place.offset, guard),
        "width": width,
        "value": term(value, guard),
    })
}

/// As a string, since a number of JavaScript has fewer than 64 bits.
fn number(value: i64) -> Value {
    value.to_string().into()
}

fn domain(domain: &Domain) -> Value {
    match domain {
        Domain::Bool => json!({"kind": "bool"}),
        &Domain::Range(low, high) => json!({"kind": "range", "low": number(low), "high": number(high)}),
        Domain::Symbols(all) => json!({"kind": "symbols", "members": **all}),
    }
}

fn term(whole: &Term, guard: Guards) -> Value {
    let head: Vec<Value> = match whole {
        &Term::Value(value) => return number(value),
        &Term::Variable(slot) => return slot.into(),
        Term::Guard(own) => vec!["Guard".into(), guard((**own).clone()).into()],
        Term::Binary(operator, _) => vec![format!("{operator:?}").into()],
        Term::Choice(_) => vec!["Choice".into()],
        Term::Element(place) => vec!["Element".into(), place.among.start.into()],
        Term::Index(index) => vec!["Index".into(), (*index.of).into()],
    };
    head.into_iter().chain(whole.operands().iter().map(|operand| term(operand, guard))).collect()
}
