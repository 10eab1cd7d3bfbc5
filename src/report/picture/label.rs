//! What a line of a model says, as pieces of text that fill rows.

use super::panel::{Group, Panel, rect};
use super::text::{BASELINE, LINE, width, wrap};
use crate::features::Expr;
use crate::formats::syntax::xml::legible;
use crate::model::outline::Written;

const INDENT: &str = "    ";

/// A piece of text, with its class.
pub(in crate::report) type Span = (&'static str, String);

/// One of the things that an arrow stands for.
pub(in crate::report) struct Label {
    pub group: Group,
    /// Those that are a `sign` or a `number` come first, and have their own blanks.
    pub spans: Vec<Span>,
}

/// Whether `written` asks something of the data, or changes it.
pub(super) fn has_data(written: &Written) -> bool {
    written.condition.is_some() || !written.updates.is_empty()
}

/// The action of `written`, and its reply.
pub(super) fn actions(written: &Written) -> Vec<Span> {
    let action = (!written.action.is_empty()).then(|| ("action", written.action.clone()));
    action.into_iter().chain(written.reply.iter().map(|reply| ("reply", format!("/ {reply}")))).collect()
}

/// All that `written` says, in the order of `.fam`, or in that of UML if it `is_of_diagram`.
pub(super) fn spans(written: &Written, is_of_diagram: bool) -> Vec<Span> {
    let mut spans = actions(written);
    let is_else = written.guard_text.as_deref() == Some("else");
    spans
        .extend((written.guard != Expr::True && !is_else).then(|| ("guard", format!("[{}]", written.guard))));
    spans.extend(written.guard_text.iter().map(|text| ("guard", format!("[{text}]"))));
    spans.extend(written.requirements.iter().map(|id| ("tag", format!("@{id}"))));
    spans.extend(written.condition.iter().map(|condition| ("condition", condition.clone())));
    if !written.updates.is_empty() {
        let word = if is_of_diagram { "/" } else { "do" };
        spans.push(("update", format!("{word} {}", written.updates.join(", "))));
    }
    // A transition may be written over several lines.
    let joined = |text: String| Vec::from_iter(text.lines().map(str::trim)).join(" ");
    spans.into_iter().map(|(class, text)| (class, joined(text))).collect()
}

impl Label {
    /// Its rows, which are about as wide as `room`. A span has at most `most` of them.
    pub(super) fn rows(&self, room: f64, most: usize) -> Vec<Vec<Span>> {
        let (mut rows, mut row) = (Vec::new(), Vec::<Span>::new());
        for &(class, ref text) in &self.spans {
            if ["sign", "number"].contains(&class) {
                row.push((class, text.clone()));
                continue;
            }
            // A name is better a little too wide than broken.
            let own_room = if text.contains(' ') { room } else { 1.4 * room };
            for (at, part) in wrap(text, own_room, most).into_iter().enumerate() {
                let has_words = row.last().is_some_and(|last| !["sign", "number"].contains(&last.0));
                let used: f64 = row.iter().map(|span| width(&span.1)).sum();
                if at > 0 || has_words && used + width(text) > room + width(INDENT) {
                    rows.push(std::mem::replace(&mut row, vec![("blank", INDENT.into())]));
                } else if has_words {
                    row.push(("blank", " ".into()));
                }
                row.push((class, part));
            }
        }
        rows.extend((!row.is_empty()).then_some(row));
        rows
    }
}

/// The `labels` one below the other, on paper that covers the arrow behind them.
pub(super) fn stack(labels: &[Label], room: f64, most: usize) -> Panel {
    let (mut markup, mut widest, mut y) = (String::new(), 0.0_f64, 1.0);
    for label in labels {
        let mut content = String::new();
        for row in label.rows(room, most) {
            widest = widest.max(row.iter().map(|span| width(&span.1)).sum());
            let span = |(class, text): &Span| format!("<tspan class=\"{class}\">{}</tspan>", legible(text));
            let (spans, baseline) = (String::from_iter(row.iter().map(span)), y + LINE / 2.0 + BASELINE);
            content += &format!("<text x=\"4\" y=\"{baseline:.1}\" xml:space=\"preserve\">{spans}</text>");
            y += LINE;
        }
        markup += &label.group.around(&content);
    }
    if widest == 0.0 {
        return Panel::default();
    }
    let (width, height) = (widest + 8.0, y + 1.0);
    Panel { width, height, markup: rect("paper", [0.0, 0.0, width, height], 0.0) + &markup }
}
