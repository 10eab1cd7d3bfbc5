//! One transition of a random network.

use prop::sample::select;
use proptest::prelude::*;
use refam::features::Expr;

use super::data::{self, Argument, Condition, Context, Data, Update};
use crate::random::expr;

/// How much of the language the lines of a network use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// The one variable `n`.
    Scalar,
    Everything,
}

#[derive(Clone, Debug)]
pub struct Label {
    pub name: &'static str,
    pub mark: &'static str,
    /// Only `v` has an argument. Without one here, that is the parameter `x`, which is 0 or 1.
    pub argument: Option<Argument>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub source: usize,
    pub target: usize,
    pub label: Label,
    /// It is an output. Its `x` is that of the input, if the input has one.
    pub reply: Option<Label>,
    pub guard: Expr,
    pub is_else: bool,
    pub condition: Condition,
    pub update: Update,
    /// Whether it goes over several lines of the file.
    is_wrapped: bool,
}

/// Something of `usual` as often as of the others together.
fn one_of<T: Clone + std::fmt::Debug + 'static>(usual: T, others: Vec<T>) -> impl Strategy<Value = T> {
    prop_oneof![Just(usual), select(others)]
}

/// A line that may go wrong only if `risky`.
pub fn line(level: Level, risky: bool) -> impl Strategy<Value = Line> {
    let is_rich = level == Level::Everything;
    let (mut conditions, mut updates) = (data::CONDITIONS_ON_N.to_vec(), data::UPDATES_OF_N.to_vec());
    let mut arguments = data::ARGUMENTS_FROM_N.to_vec();
    conditions.extend(data::OTHER_CONDITIONS.into_iter().filter(|_| is_rich));
    conditions.extend(data::RISKY_CONDITIONS.into_iter().filter(|_| is_rich && risky));
    updates.extend(data::OTHER_UPDATES.into_iter().filter(|_| is_rich));
    updates.extend(
        data::RISKY_UPDATES.into_iter().filter(|_| is_rich && risky).chain(risky.then_some(data::RAISE)),
    );
    arguments.extend(data::OTHER_ARGUMENTS.into_iter().filter(|_| is_rich));

    let argument = || prop::option::weighted(0.7, select(arguments.clone()));
    let label = (select(&["a", "a", "b", "v", "v", "tau"][..]), select(&["", "?", "?", "!"][..]), argument())
        .prop_map(|(name, mark, argument)| Label {
            name,
            mark: if name == "tau" { "" } else { mark },
            argument,
        });
    let reply = (select(&["b", "v"][..]), argument()).prop_map(|(name, argument)| Label {
        name,
        mark: "!",
        argument,
    });
    let ends = (0..2_usize, 0..3_usize);
    let guard = prop_oneof![2 => Just(Expr::True), 1 => expr()];
    let data = (one_of(data::ALWAYS, conditions), one_of(data::NOTHING, updates));
    let extras = (prop::option::weighted(0.25, reply), prop::bool::weighted(0.3), any::<bool>());
    (ends, label, guard, data, extras).prop_map(
        move |((source, target), label, guard, (condition, update), extras)| {
            let reply = extras.0.filter(|_| is_rich && label.listens());
            let (is_else, is_wrapped) = (extras.1 && is_rich, extras.2);
            Line { source, target, label, reply, guard, is_else, condition, update, is_wrapped }
        },
    )
}

impl Label {
    pub fn listens(&self) -> bool {
        self.name != "tau" && self.mark != "!"
    }

    pub fn has_parameter(&self) -> bool {
        self.name == "v" && self.argument.is_none()
    }

    /// The values that it can carry, which is 0 if it has no argument.
    pub fn values(&self, data: &Data, context: Context) -> Vec<i64> {
        match self.argument {
            _ if self.name != "v" => vec![0],
            Some(argument) => Vec::from_iter((argument.run)(data, context)),
            None => vec![0, 1],
        }
    }

    /// `parameter` stands where it has no other argument.
    pub fn text(&self, parameter: &str) -> String {
        match (self.name, self.argument) {
            ("v", argument) => format!("v({}){}", argument.map_or(parameter, |it| it.text), self.mark),
            (name, _) => format!("{name}{}", self.mark),
        }
    }

    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        self.argument.iter().filter(|_| self.name == "v").flat_map(Argument::features)
    }
}

impl Line {
    /// A line with no guard and no data.
    pub fn plain(source: usize, target: usize, name: &'static str, mark: &'static str) -> Self {
        let (label, condition, update) = (Label { name, mark, argument: None }, data::ALWAYS, data::NOTHING);
        Self {
            source,
            target,
            label,
            reply: None,
            guard: Expr::True,
            is_else: false,
            condition,
            update,
            is_wrapped: false,
        }
    }

    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        [&self.label].into_iter().chain(&self.reply)
    }

    /// Whether an `else` of `other` must heed this line, if their arguments agree.
    pub fn has_action_of(&self, other: &Self) -> bool {
        let action = |line: &Self| (line.source, line.label.name, line.label.listens());
        action(self) == action(other)
    }

    /// Whether its reply repeats the `x` of its input.
    pub fn echoes(&self) -> bool {
        self.label.has_parameter() && self.reply.as_ref().is_some_and(Label::has_parameter)
    }

    pub fn reply_text(&self) -> Option<String> {
        Some(self.reply.as_ref()?.text(if self.echoes() { "x" } else { "y: 0..1" }))
    }

    /// The features that it names, but for those in its guard.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        self.labels().flat_map(Label::features).chain(self.condition.features()).chain(self.update.features())
    }

    pub fn text(&self) -> String {
        let mut text = format!("s{} -> s{} : {}", self.source, self.target, self.label.text("x: 0..1"));
        text.extend(self.reply_text().map(|reply| format!(" / {reply}")));
        text += &format!(" [{}]{}", self.guard, if self.is_else { " else" } else { "" });
        for (keyword, clause) in [("when", self.condition.text), ("do", self.update.text)] {
            match clause {
                "" => {}
                _ if self.is_wrapped => {
                    text += &format!(
                        "  # why\n  {keyword} {}",
                        clause.replace(", ", ",\n").replace("| ", "|\n\n")
                    );
                }
                _ => text += &format!(" {keyword} {clause}"),
            }
        }
        text
    }
}
