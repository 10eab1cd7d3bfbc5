//! Formulas of linear temporal logic over states and steps, with `possibly`.
//!
//! A formula holds or not at a *position* of a run: a state with the step that is taken from it. A state with no
//! step repeats for ever, and those positions have no step.

use super::Pattern;
use crate::features::Expr;
use crate::model::compose::Term;

/// Which steps are meant.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StepTest {
    Any,
    /// By the action that a step had before it was hidden.
    Action(Pattern),
    /// Those in which this component takes part.
    Component(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Formula {
    /// A condition on the [slots](crate::model::StateGraph::write_slots) of the state and on features. It
    /// is false where it goes wrong, as it does on reading an empty queue.
    State(Term),
    On(StepTest),
    Enabled(StepTest),
    /// The state is final, and has no step.
    Ended,
    /// Some run from the state has a position that satisfies this. It is not temporal.
    Possibly(Box<Formula>),
    Not(Box<Formula>),
    And(Box<[Formula; 2]>),
    Or(Box<[Formula; 2]>),
    Iff(Box<[Formula; 2]>),
    Next(Box<Formula>),
    Always(Box<Formula>),
    Eventually(Box<Formula>),
    Until(Box<[Formula; 2]>),
    Unless(Box<[Formula; 2]>),
}

impl Formula {
    pub const TRUE: Self = Self::State(Term::TRUE);
    pub const FALSE: Self = Self::State(Term::FALSE);

    pub fn of_products(condition: &Expr) -> Self {
        Self::State(Term::guard(condition.clone()))
    }

    pub fn negated(self) -> Self {
        match self {
            Self::Not(operand) => *operand,
            Self::State(Term::Value(value)) => Self::State(Term::Value((value == 0).into())),
            _ => Self::Not(self.into()),
        }
    }

    pub fn and(self, other: Self) -> Self {
        self.joined(other, &Self::TRUE, Self::And)
    }

    pub fn or(self, other: Self) -> Self {
        self.joined(other, &Self::FALSE, Self::Or)
    }

    /// Joins two formulas, unless one is a constant: the `neutral` one, or the one that decides.
    fn joined(self, other: Self, neutral: &Self, join: fn(Box<[Self; 2]>) -> Self) -> Self {
        let is_constant = |formula: &Self| matches!(formula, Self::State(Term::Value(_)));
        match (self, other) {
            (first, second) if first == *neutral || is_constant(&second) && second != *neutral => second,
            (first, second) if second == *neutral || is_constant(&first) => first,
            (first, second) => join([first, second].into()),
        }
    }

    pub fn always(self) -> Self {
        Self::Always(self.into())
    }

    pub fn eventually(self) -> Self {
        Self::Eventually(self.into())
    }

    /// The conjunction, as a tree that is as low as can be.
    pub fn all(mut operands: Vec<Self>) -> Self {
        if operands.len() < 2 {
            return operands.pop().unwrap_or(Self::TRUE);
        }
        let second_half = operands.split_off(operands.len() / 2);
        Self::all(operands).and(Self::all(second_half))
    }

    pub fn any(operands: Vec<Self>) -> Self {
        Self::all(operands.into_iter().map(Self::negated).collect()).negated()
    }

    pub fn operands(&self) -> &[Self] {
        match self {
            Self::State(_) | Self::On(_) | Self::Enabled(_) | Self::Ended => &[],
            Self::Possibly(one)
            | Self::Not(one)
            | Self::Next(one)
            | Self::Always(one)
            | Self::Eventually(one) => std::slice::from_ref(one),
            Self::And(two) | Self::Or(two) | Self::Iff(two) | Self::Until(two) | Self::Unless(two) => &**two,
        }
    }

    /// Itself and all formulas in it.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut stack = vec![self];
        std::iter::from_fn(move || {
            let formula = stack.pop()?;
            stack.extend(formula.operands().iter().rev());
            Some(formula)
        })
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.parts().filter_map(|part| if let Self::State(term) = part { Some(term) } else { None })
    }

    pub fn step_tests(&self) -> impl Iterator<Item = &StepTest> {
        self.parts().filter_map(|part| match part {
            Self::On(test) | Self::Enabled(test) => Some(test),
            _ => None,
        })
    }

    /// Whether it depends on the later positions of the run. `possibly` depends on the state alone.
    pub fn is_temporal(&self) -> bool {
        self.parts().any(|part| {
            matches!(
                part,
                Self::Next(_) | Self::Always(_) | Self::Eventually(_) | Self::Until(_) | Self::Unless(_)
            )
        })
    }

    pub fn has_possibly(&self) -> bool {
        self.parts().any(|part| matches!(part, Self::Possibly(_)))
    }

    /// For one that is not temporal: a condition on the state alone, under which it has the `wanted` value
    /// whichever step is taken.
    pub fn whatever_the_step(&self, wanted: bool) -> Self {
        match self {
            Self::On(_) => Self::FALSE,
            Self::Not(operand) => operand.whatever_the_step(!wanted),
            Self::And(operands) | Self::Or(operands) => {
                let [left, right] = operands.each_ref().map(|operand| operand.whatever_the_step(wanted));
                if matches!(self, Self::And(_)) == wanted { left.and(right) } else { left.or(right) }
            }
            Self::Iff(_) if self.reads_the_step() => Self::FALSE,
            _ if wanted => self.clone(),
            _ => self.clone().negated(),
        }
    }

    fn reads_the_step(&self) -> bool {
        match self {
            Self::On(_) => true,
            Self::Possibly(_) => false,
            _ => self.operands().iter().any(Self::reads_the_step),
        }
    }

    /// A formula, not temporal, for the positions at which one of its terms is needed and goes wrong.
    pub fn goes_wrong(&self, can_go_wrong: &impl Fn(&Term) -> bool) -> Self {
        let looks_elsewhere =
            |part: &&Self| !matches!(part, Self::Not(_) | Self::And(_) | Self::Or(_) | Self::Iff(_));
        let operands = self.parts().filter(looks_elsewhere).flat_map(Self::operands);
        Self::any([self].into_iter().chain(operands).map(|part| part.goes_wrong_here(can_go_wrong)).collect())
    }

    /// The same for the terms that are read at the position itself. As in a `when`, the left operand of a
    /// connective may make the right one needless.
    fn goes_wrong_here(&self, can_go_wrong: &impl Fn(&Term) -> bool) -> Self {
        match self {
            Self::State(term) if can_go_wrong(term) => {
                self.clone().or(Self::State(term.clone().negated())).negated()
            }
            Self::Not(operand) => operand.goes_wrong_here(can_go_wrong),
            Self::And(operands) | Self::Or(operands) | Self::Iff(operands) => {
                let [left, right] = operands.each_ref().map(|operand| operand.goes_wrong_here(can_go_wrong));
                let needs_right = match self {
                    _ if right == Self::FALSE || operands[0].is_temporal() => Self::TRUE,
                    Self::And(_) => operands[0].clone(),
                    Self::Or(_) => operands[0].clone().negated(),
                    _ => Self::TRUE,
                };
                left.or(needs_right.and(right))
            }
            _ => Self::FALSE,
        }
    }
}
