//! Putting the interactions that `ref` fragments name in their places.

use hashbrown::HashMap;

use super::{Fragment, Interaction, Lifeline, Operand, Operator, Reference, Step, Variability};
use crate::design::Guard;
use crate::limits::{MAX_DEPTH, too_deep};
use crate::{Error, Limit, Result, Warning};

type Find<'a> = dyn FnMut(&str) -> Result<Option<Interaction>> + 'a;

struct Expansion<'a, 'f> {
    whole: Interaction,
    find: &'a mut Find<'f>,
    known: HashMap<String, Option<Interaction>>,
    /// The references that are being expanded.
    path: Vec<String>,
    added: usize,
    warnings: Vec<Warning>,
}

impl Interaction {
    /// Replaces each reference whose interaction `find` knows. Lifelines are matched by their names.
    pub(crate) fn expanded(mut self, find: &mut Find) -> Result<(Self, Vec<Warning>)> {
        let mut steps = std::mem::take(&mut self.steps);
        let mut expansion = Expansion {
            whole: self,
            find,
            known: HashMap::new(),
            path: Vec::new(),
            added: 0,
            warnings: Vec::new(),
        };
        expansion.steps(&mut steps, 0, &[], 0)?;
        Ok((Self { steps, ..expansion.whole }, expansion.warnings))
    }
}

impl Expansion<'_, '_> {
    /// The messages of `steps` now start at `offset`, and their lifelines have moved to `lifelines`.
    fn steps(&mut self, steps: &mut [Step], offset: usize, lifelines: &[usize], depth: usize) -> Result<()> {
        Limit::ReferenceSteps.spend(&mut self.added, if self.path.is_empty() { 0 } else { steps.len() })?;
        if depth > MAX_DEPTH {
            return Err(too_deep());
        }
        for step in steps {
            match step {
                Step::Message(at) => *at += offset,
                Step::Fragment(fragment) => {
                    for operand in &mut fragment.operands {
                        self.steps(&mut operand.steps, offset, lifelines, depth + 1)?;
                    }
                }
                Step::Reference(reference) => {
                    for at in reference.lifelines.iter_mut() {
                        *at = lifelines.get(*at).copied().unwrap_or(*at);
                    }
                    if let Some(fragment) = self.reference(reference, depth)? {
                        *step = Step::Fragment(fragment);
                    }
                }
            }
        }
        Ok(())
    }

    fn reference(&mut self, reference: &Reference, depth: usize) -> Result<Option<Fragment>> {
        let Reference { name, location, .. } = reference;
        if self.path.contains(name) {
            return Err(Error::input(format!("`{name}` refers to itself"))
                .with_help("draw the repetition as a `loop`")
                .at(location.clone()));
        }
        if !self.known.contains_key(name) {
            self.known.insert(name.clone(), (self.find)(name)?);
        }
        let Some(Interaction { lifelines, messages, mut steps, .. }) = self.known[name].clone() else {
            return Ok(None);
        };
        let own = &mut self.whole.lifelines;
        let (mut moved, known) = (Vec::new(), own.len());
        for lifeline in lifelines {
            let at = counterpart(&lifeline, &own[..known]).unwrap_or(own.len());
            match own.get_mut(at) {
                Some(same) if same.variability == Variability::Fixed => {
                    same.variability = lifeline.variability
                }
                Some(_) => {}
                None => own.push(lifeline),
            }
            moved.push(at);
        }
        // A diagram in text may cover a lifeline just by standing above it, so one in common is enough.
        if !reference.lifelines.is_empty() && !reference.lifelines.iter().any(|at| moved.contains(at)) {
            let note =
                format!("`{name}` has none of the lifelines that refer to it; give them the same names");
            self.warnings.push(Warning::new(note).at(location.clone()));
        }
        let offset = self.whole.messages.len();
        self.whole.messages.extend(messages.into_iter().map(|mut message| {
            [message.sender, message.receiver] =
                [message.sender, message.receiver].map(|end| end.map(|at| moved[at]));
            message.cause = message.cause.map(|cause| cause + offset);
            message
        }));
        self.path.push(name.clone());
        self.steps(&mut steps, offset, &moved, depth + 1).map_err(|error| error.at(location.clone()))?;
        self.path.pop();
        let operands = vec![Operand { guard: Guard::default(), steps }];
        Ok(Some(Fragment { operator: Operator::Group, operands, location: location.clone() }))
    }
}

/// The lifeline with the same alias or name. An instance with no name is the only one of its class.
fn counterpart(lifeline: &Lifeline, known: &[Lifeline]) -> Option<usize> {
    let by_class = || {
        let is_anonymous = |other: &Lifeline| lifeline.instance().is_empty() || other.instance().is_empty();
        let fits = |at: &usize| known[*at].classifier() == lifeline.classifier() && is_anonymous(&known[*at]);
        let mut fitting = (0..known.len()).filter(fits);
        match (fitting.next(), fitting.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    };
    let by_id = known.iter().position(|other| other.id == lifeline.id);
    by_id.or_else(|| known.iter().position(|other| other.name == lifeline.name)).or_else(by_class)
}
