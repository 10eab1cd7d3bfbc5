//! A template as people read it.

use std::fmt;

use super::{Call, Template};
use crate::features::Expr;
use crate::text::listed;

fn guard(when: &Expr) -> String {
    if *when == Expr::True { String::new() } else { format!("  [{when}]") }
}

impl Call {
    fn show(&self, heading: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = listed(self.arguments.iter().map(|argument| &argument.name), usize::MAX);
        let alternative = if self.alternative { "  (alternative)" } else { "" };
        let line = self.location.line().map(|line| format!("  line {line}")).unwrap_or_default();
        write!(f, "\n  {heading} {}({names}){}{alternative}{line}", self.operation, guard(&self.when))?;
        for argument in &self.arguments {
            let is_own_value = matches!(&argument.values[..], [only] if only.location == self.location);
            if is_own_value {
                continue;
            }
            for values in argument.values.chunk_by(|a, b| a.when == b.when) {
                let list = listed(values.iter().map(|value| &value.item), usize::MAX);
                write!(f, "\n    {} = {list}{}", argument.name, guard(&values[0].when))?;
            }
        }
        if let Some(state) = &self.state {
            write!(f, "\n    expect {state}")?;
        }
        self.conditions
            .iter()
            .try_for_each(|condition| write!(f, "\n      {}{}", condition.item, guard(&condition.when)))
    }
}

/// The builder and the calls, each with its test values and its oracle.
impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.title())?;
        self.builder.show("build", f)?;
        self.calls.iter().try_for_each(|call| call.show("call", f))
    }
}

impl Template {
    /// The class, and the diagram if that has a name.
    pub(crate) fn title(&self) -> String {
        if self.name.is_empty() { self.class.clone() } else { format!("{} in {}", self.class, self.name) }
    }
}
