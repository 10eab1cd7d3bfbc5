//! One pass over one log.

use super::follower::{Edge, Follower, NodeId};
use super::recording::Recording;
use super::vocabulary::{Meaning, Vocabulary, ambiguous};
use super::{Departure, Events, Log, LogVerdict, Stop};
use crate::features::Set;
use crate::model::walker::Move;
use crate::text::counted;
use crate::{Error, Inconclusive, Result, Setting, Warning};

pub(super) enum Outcome {
    /// These products allow the whole log.
    Fits(Set),
    Departs(Box<Departure>),
    /// There is no verdict, for this reason.
    Open(Error),
}

pub(super) struct Pass<'p, 'm, 'v> {
    follower: &'p mut Follower<'m>,
    vocabulary: &'p mut Vocabulary<'v>,
    warnings: &'p mut Vec<Warning>,
    recording: Recording,
    verdict: LogVerdict,
    node: NodeId,
    /// The last line that ruled out some products.
    narrowed_at: Option<usize>,
    has_quiescence: bool,
    departure: Option<Departure>,
}

impl<'p, 'm, 'v> Pass<'p, 'm, 'v> {
    /// The outcome of `log`, and a verdict that has all but that.
    pub fn run(
        log: Log,
        follower: &'p mut Follower<'m>,
        vocabulary: &'p mut Vocabulary<'v>,
        recording: Recording,
        warnings: &'p mut Vec<Warning>,
    ) -> Result<(LogVerdict, Outcome)> {
        let mut pass = Self {
            follower,
            vocabulary,
            warnings,
            recording,
            verdict: LogVerdict::new(log.name),
            node: NodeId::default(),
            narrowed_at: None,
            has_quiescence: false,
            departure: None,
        };
        let read = pass.follower.start().map_err(Stop::from).and_then(|start| {
            pass.node = start;
            (log.read)(&mut pass)
        });
        let Self { follower, recording, mut verdict, node, departure, .. } = pass;
        let outcome = match (read, departure) {
            (Err(Stop::Error(error)), _) if error.kind().name().is_none() => return Err(error),
            (_, Some(departure)) => Outcome::Departs(departure.into()),
            (Err(Stop::Error(limit)), None) => return Ok((verdict, Outcome::Open(limit))),
            _ if verdict.events == 0 => Outcome::Open(nothing_checked(verdict.hidden)),
            _ => Outcome::Fits(follower.node(node).products),
        };
        verdict.kept = recording.finish(follower.graph());
        Ok((verdict, outcome))
    }

    /// Takes a visible event, which is `next`, or else the `other` action.
    #[inline]
    fn follow(&mut self, line: usize, event: &str, next: Move, other: Option<Move>) -> Result<()> {
        let mut taken = self.follower.after(self.node, next)?.map(|edge| (next, edge));
        if let Some(other) = other
            && let Some(edge) = self.follower.after(self.node, other)?
            && taken.replace((other, edge)).is_some()
        {
            return Err(ambiguous(event, "and the model allows both here"));
        }
        self.has_quiescence |= next.is_none();
        match taken {
            Some((next, edge)) => self.advance(line, next, edge),
            None => {
                let mut departure =
                    Departure::new(self.follower, self.node, next, other, self.has_quiescence)?;
                (departure.line, departure.observed) = (line, event.into());
                departure.narrowed_at = self.narrowed_at;
                self.departure = Some(departure);
                Ok(())
            }
        }
    }

    #[inline]
    fn advance(&mut self, line: usize, next: Move, edge: Edge) -> Result<()> {
        if self.follower.node(edge.target).products != self.follower.node(self.node).products {
            self.narrowed_at = Some(line);
        }
        self.verdict.events += 1;
        self.recording.add(next, edge, self.follower.graph());
        self.node = edge.target;
        if self.follower.is_large() {
            self.recording.forget_nodes(self.follower.graph());
            self.node = self.follower.restart(self.node)?;
        }
        Ok(())
    }
}

impl Events for Pass<'_, '_, '_> {
    fn add(&mut self, line: usize, event: &str) -> Result<(), Stop> {
        if self.departure.is_some() {
            // The rest is read only to see whether it has the hidden names.
            let _ = self.vocabulary.meaning(event);
        } else {
            self.follower.limits.tick(self.verdict.events + self.verdict.hidden)?;
            match self.follower.meaning(event, self.vocabulary).map_err(|error| error.about(event))? {
                Meaning::Hidden => self.verdict.hidden += 1,
                Meaning::Quiescence => self.follow(line, event, None, None)?,
                Meaning::Action(action) => self.follow(line, event, Some(action), None)?,
                Meaning::Either([input, output]) => {
                    self.follow(line, event, Some(input), Some(Some(output)))?
                }
            }
        }
        if self.departure.is_some() && !self.vocabulary.has_unmet_names() {
            Err(Stop::Settled)
        } else {
            Ok(())
        }
    }

    fn is_action(&self, text: &str) -> bool {
        !self.vocabulary.actions(text).is_empty()
    }

    fn completion(&self, event: &str) -> Option<String> {
        self.vocabulary.completion(event)
    }

    fn warn(&mut self, warning: Warning) {
        self.warnings.push(warning);
    }
}

fn nothing_checked(hidden: usize) -> Error {
    let (message, help): (String, String) = if hidden == 0 {
        ("the log has no event".into(), "check the path, and whether the system wrote its log".into())
    } else {
        let message = format!("the log has {}, and none that is not hidden", counted(hidden, "event"));
        (message, format!("check the names in {} and {}", Setting::Hide, Setting::Only))
    };
    Error::inconclusive(Inconclusive::NoEvents, message).with_help(help)
}
