//! Interactions: what a sequence or collaboration diagram says, whichever tool drew it.
//!
//! Messages stand in one list, in the order in which they are drawn. A tree of steps arranges them
//! in fragments, and names each of them exactly once.

mod automaton;
mod builder;
mod class;
mod expand;
pub(super) mod flow;
mod scenario;
mod signature;

pub(crate) use builder::InteractionBuilder;
pub(crate) use class::{Class, Operation, Typed};
pub(crate) use scenario::{Peer, Viewpoint};
pub(crate) use signature::{Signature, is_name, split_list};

use super::Guard;
use crate::features::Expr;
use crate::text::{listed, nearest, normalise};
use crate::{Error, Location, Result};

/// A sequence diagram: lifelines, and the messages between them.
#[derive(Clone, Debug)]
pub struct Interaction {
    /// Its title. It may be empty.
    pub(crate) name: String,
    pub(crate) location: Location,
    pub(crate) lifelines: Vec<Lifeline>,
    pub(crate) messages: Vec<Message>,
    pub(crate) steps: Vec<Step>,
}

/// In which products a message or a lifeline is present (Reales et al., section 3.2).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) enum Variability {
    /// In all, with one implementation.
    #[default]
    Fixed,
    /// In those that satisfy the condition.
    Optional(Expr),
    /// In all, but each may implement it in its own way.
    Alternative,
}

#[derive(Clone, Debug)]
pub(crate) struct Lifeline {
    /// What messages call it in the file: an alias, or an id.
    pub id: String,
    /// What the picture shows, such as `g : Game`.
    pub name: String,
    /// The class of the instance, if the diagram names one.
    pub class: Option<String>,
    pub is_actor: bool,
    pub variability: Variability,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    Call,
    /// A message whose sender does not wait.
    Signal,
    Reply,
    Create,
    Destroy,
}

#[derive(Clone, Debug)]
pub(crate) struct Message {
    /// Positions among the lifelines. `None` is the diagram's edge.
    pub sender: Option<usize>,
    pub receiver: Option<usize>,
    pub sort: Sort,
    /// The label, without its guard and what it says to refam. It may be empty.
    pub label: String,
    /// The `[condition]` before the label.
    pub guard: Guard,
    pub variability: Variability,
    /// The state in which the receiver should be afterwards, and where that is said.
    pub state: Option<(String, Location)>,
    /// The earlier message within whose activation this one is sent. The builder works it out,
    /// unless the reader has set it.
    pub cause: Option<usize>,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    /// A position among the messages.
    Message(usize),
    Fragment(Fragment),
    /// A `ref` to an interaction that is drawn elsewhere.
    Reference(Reference),
}

#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub name: String,
    /// The lifelines that it covers. None stands for all.
    pub lifelines: Vec<usize>,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub(crate) struct Fragment {
    pub operator: Operator,
    /// There is at least one.
    pub operands: Vec<Operand>,
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Alt,
    Opt,
    /// At least `min` rounds, and at most `max`.
    Loop {
        min: u32,
        max: Option<u32>,
    },
    Par,
    /// If it is taken, the rest of the operand around it is left out.
    Break,
    /// Its messages are not interleaved with those of a `par` around it.
    Critical,
    /// What must not happen.
    Neg,
    /// A frame that only groups its operands, in their order: `group`, `seq`, `strict`, `assert`.
    Group,
}

#[derive(Clone, Debug)]
pub(crate) struct Operand {
    /// An `else` has the guard that its siblings leave.
    pub guard: Guard,
    pub steps: Vec<Step>,
}

impl Variability {
    /// The products in which the element is present.
    pub fn presence(&self) -> Expr {
        match self {
            Self::Optional(condition) => condition.clone(),
            Self::Fixed | Self::Alternative => Expr::True,
        }
    }
}

impl Lifeline {
    /// The instance's own name: `g` for `g : Game`. It may be empty.
    pub fn instance(&self) -> &str {
        signature::instance_and_class(&self.name).0
    }

    /// Its class, or else its name.
    pub fn classifier(&self) -> &str {
        self.class.as_deref().unwrap_or(&self.name)
    }
}

impl Reference {
    pub fn covers(&self, lifeline: usize) -> bool {
        self.lifelines.is_empty() || self.lifelines.contains(&lifeline)
    }
}

impl Message {
    /// A fixed message with no guard.
    pub fn new(ends: [Option<usize>; 2], sort: Sort, label: &str, location: &Location) -> Self {
        Self {
            sender: ends[0],
            receiver: ends[1],
            sort,
            label: label.into(),
            guard: Guard::default(),
            variability: Variability::Fixed,
            state: None,
            cause: None,
            location: location.clone(),
        }
    }

    /// The operation and the arguments that the label names.
    pub fn signature(&self) -> Signature {
        Signature::of(&self.label)
    }
}

impl Interaction {
    /// The diagram's title. It is empty if there is none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The lifelines' names, as the picture shows them.
    pub fn lifelines(&self) -> impl ExactSizeIterator<Item = &str> {
        self.lifelines.iter().map(|lifeline| lifeline.name.as_str())
    }

    /// The messages' labels, replies included, in the order in which they are drawn.
    pub fn messages(&self) -> impl ExactSizeIterator<Item = &str> {
        self.messages.iter().map(|message| message.label.as_str())
    }

    /// The position of the lifeline with this alias, or else name, or else class.
    pub(crate) fn lifeline(&self, wanted: &str) -> Result<usize> {
        let wanted = normalise(wanted.trim());
        let names: [fn(&Lifeline) -> &str; 4] =
            [|lifeline| &lifeline.id, |lifeline| &lifeline.name, Lifeline::instance, Lifeline::classifier];
        for name in names {
            let fits = |at: &usize| name(&self.lifelines[*at]) == wanted;
            let found: Vec<_> = (0..self.lifelines.len()).filter(fits).collect();
            match found[..] {
                [] => {}
                [at] => return Ok(at),
                _ => {
                    let ids = listed(found.iter().map(|&at| format!("`{}`", self.lifelines[at].id)), 12);
                    return Err(Error::input(format!("`{wanted}` fits several lifelines"))
                        .with_help(format!("name one of {ids}"))
                        .at(self.lifelines[found[1]].location.clone()));
                }
            }
        }
        let known = self.lifelines.iter().flat_map(|lifeline| names.map(|name| name(lifeline)));
        let help = match nearest(&wanted, known.filter(|name| !name.is_empty())) {
            Some(near) => format!("did you mean `{near}`?"),
            None if self.lifelines.is_empty() => "this diagram has no lifelines".into(),
            None => {
                format!("the diagram has {}", listed(self.lifelines().map(|name| format!("`{name}`")), 12))
            }
        };
        Err(Error::input(format!("there is no lifeline `{wanted}`"))
            .with_help(help)
            .at(self.location.clone()))
    }

    /// The products that have `message` and both of its lifelines, whatever the guards say.
    pub(crate) fn presence(&self, message: &Message) -> Expr {
        let mut parts = vec![message.variability.presence()];
        for end in [message.sender, message.receiver].into_iter().flatten() {
            let presence = self.lifelines[end].variability.presence();
            if !parts.contains(&presence) {
                parts.push(presence);
            }
        }
        Expr::all(parts)
    }
}
