//! A system that behaves like one product of a model.

use std::io::{BufRead, Write};
use std::path::Path;
use std::time::Duration;

use super::product::ProductModel;
use super::protocol::{Answer, Request, VERSION, encode};
use super::{Reply, System};
use crate::features::Product;
use crate::features::spelling::require_same_case;
use crate::files::{decode_line, not_utf8};
use crate::model::walker::{ProductWalker, StateSet};
use crate::model::{ActionId, ActionKind, Model, StateId};
use crate::suite::procedure::Stimulus;
use crate::{Error, Limits, Location, Result, Setting};

/// A [`System`] that behaves like one product of a model, and makes its choices at random. It can
/// do all that the model can: before it answers it may take any `tau` steps, also into a state that
/// refuses an input, or into a livelock. A livelock is quiescent, and refuses what its `tau` steps cannot
/// lead to. In a model without outputs, one that leads to nothing at all is a hang, which is an error.
///
/// ```
/// use refam::formats::Reader;
/// use refam::run::{Simulator, System};
///
/// let model = Reader::new().parse("drinks.fam", "features Tea \n initial s \n s -> s : tea [Tea]")?;
/// let mut plain = Simulator::new(&model, &model.features().product([""; 0])?, 0);
/// assert!(!plain.offer("tea")?);
/// # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
/// ```
pub struct Simulator<'a> {
    /// If the product could not be prepared, each request fails with that error.
    product: Result<ProductModel<'a>>,
    /// `None` is the initial state.
    state: Option<StateId>,
    random: fastrand::Rng,
}

impl<'a> Simulator<'a> {
    /// `model` in `product`. The same `seed` and requests give the same answers.
    pub fn new(model: &'a Model, product: &Product, seed: u64) -> Self {
        Self::within(model, product, seed, &Limits::default())
    }

    fn within(model: &'a Model, product: &Product, seed: u64, limits: &Limits) -> Self {
        Self {
            product: ProductModel::new(model, product, limits),
            state: None,
            random: fastrand::Rng::with_seed(seed),
        }
    }

    /// Prepares for a request. Only now is the current state expanded, and any others may be forgotten.
    #[inline]
    fn begin(&mut self) -> Result<Turn<'_, 'a>> {
        let product = self.product.as_mut().map_err(|error| error.clone())?;
        let state = self.state.get_or_insert(product.graph().initial());
        product.walker().expand(*state)?;
        if product.is_large() {
            *state = product.forget_all_but(*state)?;
            product.walker().expand(*state)?;
        }
        Ok(Turn { product, state, random: &mut self.random })
    }

    /// Takes the action of this `kind` and `name` if it can, and says whether it did.
    #[inline]
    fn accept(&mut self, name: &str, kind: ActionKind) -> Reply<bool> {
        let mut turn = self.begin()?;
        let Some(action) = turn.product.find(name, kind) else {
            // It comes to rest just as it would to tell what is enabled.
            turn.take_tau_steps(Stimulus::AskEnabled)?;
            return Ok(false);
        };
        Ok(turn.react(Stimulus::Offer(action))?.is_some())
    }
}

/// A simulator while it answers one request.
struct Turn<'t, 'a> {
    product: &'t mut ProductModel<'a>,
    /// It is expanded.
    state: &'t mut StateId,
    random: &'t mut fastrand::Rng,
}

impl Turn<'_, '_> {
    /// Takes an action that `stimulus` awaits, or comes to rest where there is none.
    #[inline]
    fn react(&mut self, stimulus: Stimulus) -> Reply<Option<ActionId>> {
        self.take_tau_steps(stimulus)?;
        let (graph, source) = (self.product.graph(), *self.state);
        let steps = || {
            let successors = self.product.successors(source);
            successors.filter(|step| stimulus.awaits(step.action, graph.action(step.action).kind()))
        };
        let mut candidates = steps();
        let Some(mut step) = candidates.next() else { return Ok(None) };
        let others = candidates.count();
        if others > 0 {
            step = steps().nth(self.random.usize(..others + 1)).unwrap_or(step);
        }
        *self.state = step.target;
        Ok(Some(step.action))
    }

    /// Goes to any state that `tau` steps lead to, and in which the model can react to `stimulus`: it is
    /// stable, enables an awaited action, or can never get to either.
    #[inline]
    fn take_tau_steps(&mut self, stimulus: Stimulus) -> Reply<()> {
        if self.product.is_stable(*self.state) {
            return Ok(());
        }
        let mut walker = self.product.walker();
        let reachable = closure(&mut walker, *self.state)?;
        let trapped = walker.trapped(&reachable, |action, kind| stimulus.awaits(action, kind))?;
        let (product, graph) = (&*self.product, self.product.graph());
        let can_react = |&state: &StateId| {
            product.is_stable(state)
                || product
                    .successors(state)
                    .any(|it| stimulus.awaits(it.action, graph.action(it.action).kind()))
                || trapped.get(state).is_some()
        };
        if let Some(end) = self.random.choice(Vec::from_iter(reachable.states().filter(can_react))) {
            *self.state = end;
        }
        if stimulus != Stimulus::Observe && trapped.get(*self.state).is_some() && self.hangs()? {
            let state = self.product.graph().describe(*self.state);
            return Err(format!("the model only takes `tau` steps from `{state}`, for ever").into());
        }
        Ok(())
    }

    /// Whether `tau` steps from a livelock lead to no visible action, in a model without outputs. If it
    /// refused instead, a system that hangs would pass for one that has ended.
    fn hangs(&mut self) -> Result<bool> {
        let has_outputs = self.product.model().mentions(ActionKind::Output);
        Ok(!has_outputs && self.ready_set()?.is_empty())
    }

    /// The visible actions that `tau` steps can lead to.
    fn ready_set(&mut self) -> Result<Vec<ActionId>> {
        let mut walker = self.product.walker();
        let reachable = closure(&mut walker, *self.state)?;
        Ok(walker.enabled(&reachable)?.into_keys().collect())
    }
}

fn closure(walker: &mut ProductWalker, state: StateId) -> Result<StateSet> {
    let alone = walker.gather(vec![(state, true)])?;
    walker.close(alone)
}

impl System for Simulator<'_> {
    fn reset(&mut self) -> Reply<()> {
        self.state = None;
        Ok(())
    }

    fn offer(&mut self, action: &str) -> Reply<bool> {
        self.accept(action, ActionKind::Plain)
    }

    fn input(&mut self, action: &str) -> Reply<bool> {
        self.accept(action, ActionKind::Input)
    }

    fn observe(&mut self, _timeout: Duration) -> Reply<Option<String>> {
        let mut turn = self.begin()?;
        let output = turn.react(Stimulus::Observe)?;
        Ok(output.map(|output| turn.product.graph().action(output).name().into()))
    }

    fn enabled(&mut self) -> Reply<Option<Vec<String>>> {
        let mut turn = self.begin()?;
        turn.take_tau_steps(Stimulus::AskEnabled)?;
        let ready = turn.ready_set()?.into_iter();
        Ok(Some(ready.map(|action| turn.product.graph().action(action).label().into()).collect()))
    }

    fn is_simulated(&self) -> bool {
        true
    }
}

impl std::fmt::Debug for Simulator<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulator").field("state", &self.state).finish_non_exhaustive()
    }
}

/// Answers requests as an adapter for `model` until they end. Without a `product`, it is the
/// one that it is told. With one, it also agrees with what it is told on the `open` features.
///
/// # Errors
/// If a request is none of the protocol, an answer cannot be written, a step of the model goes wrong, or a
/// limit is reached.
pub fn serve(
    model: &Model,
    product: Option<(&Product, &[String])>,
    seed: u64,
    limits: &Limits,
    requests: impl BufRead,
    mut answers: impl Write,
) -> Result<()> {
    let mut simulator = product.map(|(product, _)| Simulator::within(model, product, seed, limits));
    let mut line = Vec::new();
    for (at, request) in requests.split(b'\n').enumerate() {
        let request = request.map_err(|cause| Error::io(Path::new("standard input"), "read", &cause))?;
        let here = || Location::new("standard input", at + 1);
        let request = decode_line(&request).ok_or_else(|| not_utf8().at(here()))?;
        let request = request.trim();
        if request.is_empty() {
            continue;
        }
        let request = serde_json::from_str(request).map_err(|cause| {
            Error::input(format!("this is no request of the adapter protocol: {cause}"))
                .at(here())
                .with_help("`simulate` is an adapter: put it after the `--` of `refam run`")
        })?;
        let answer = match (request, &mut simulator) {
            (Request::Start { product: told, .. }, simulator) => {
                let names =
                    [Vec::from_iter(told.iter().map(String::as_str)), model.features().names().collect()];
                require_same_case([&names[0], &names[1]], ["the product under test", model.name()])?;
                if product.is_none() {
                    let known = told.iter().filter(|feature| model.features().id(feature).is_some());
                    *simulator =
                        Some(Simulator::within(model, &model.features().product(known)?, seed, limits));
                }
                Ok(greeting(model, product, told))
            }
            (request, Some(simulator)) => answer(simulator, &request),
            (_, None) => {
                Err(format!("without {}, the first request must be `start`", Setting::Product).into())
            }
        };
        let answer = match answer.map_err(|cause| cause.downcast::<Error>()) {
            Ok(answer) => answer,
            // A step of the model has gone wrong, or a limit was reached.
            Err(Ok(error)) => return Err(*error),
            Err(Err(cause)) => Answer { error: Some(cause.to_string()), ..Answer::default() },
        };
        encode(&answer, &mut line);
        match answers.write_all(&line).and_then(|()| answers.flush()) {
            Err(cause) if cause.kind() == std::io::ErrorKind::BrokenPipe => break,
            written => written.map_err(|cause| Error::io(Path::new("standard output"), "write", &cause))?,
        }
    }
    Ok(())
}

fn greeting(model: &Model, own: Option<(&Product, &[String])>, mut told: Vec<String>) -> Answer {
    if let Some((product, open)) = own {
        let open = hashbrown::HashSet::<_>::from_iter(open.iter().map(String::as_str));
        told.retain(|feature| model.features().id(feature).is_none() || open.contains(feature.as_str()));
        told.extend(product.features().filter(|feature| !open.contains(feature)).map(String::from));
    }
    Answer {
        protocol: Some(VERSION),
        product: Some(told),
        supports: Some(vec!["enabled".into()]),
        simulated: Some(true),
        ..Answer::default()
    }
}

fn answer(system: &mut impl System, request: &Request) -> Reply<Answer> {
    let mut answer = Answer::default();
    match request {
        Request::Start { .. } | Request::Reset => {
            system.reset()?;
            answer.ok = Some(true);
        }
        Request::Offer { action } => answer.accepted = Some(system.offer(action)?),
        Request::Input { action } => answer.accepted = Some(system.input(action)?),
        Request::Observe { .. } => answer.output = Some(system.observe(Duration::ZERO)?),
        Request::Enabled => answer.enabled = system.enabled()?,
    }
    Ok(answer)
}
