//! A system that behaves like one product of a model.

use std::io::{BufRead, Write};
use std::path::Path;
use std::time::Duration;

use hashbrown::HashMap;

use super::oracle::by_name;
use super::protocol::{Answer, Request, VERSION, encode};
use super::{Reply, System};
use crate::features::Product;
use crate::features::spelling::require_same_case;
use crate::files::{decode_line, not_utf8};
use crate::model::replay::{States, Variant};
use crate::model::{ActionId, ActionKind, Model, StateId};
use crate::{Error, Location, Result, Setting};

/// A [`System`] that behaves like one product of a model, and makes its choices at random. It can
/// do all that the model can: before it answers it may take any `tau` steps, also into a state that
/// refuses an input, or into a livelock, which is an error.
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
#[derive(Debug)]
pub struct Simulator<'a> {
    variant: Variant<'a>,
    plain: HashMap<&'a str, ActionId>,
    inputs: HashMap<&'a str, ActionId>,
    state: StateId,
    random: fastrand::Rng,
}

impl<'a> Simulator<'a> {
    /// `model` in `product`. The same `seed` and requests give the same answers.
    pub fn new(model: &'a Model, product: &Product, seed: u64) -> Self {
        Self {
            variant: Variant::new(model, product),
            plain: by_name(model, ActionKind::Plain),
            inputs: by_name(model, ActionKind::Input),
            state: model.initial(),
            random: fastrand::Rng::with_seed(seed),
        }
    }

    /// Takes any number of `tau` steps, to a state that is stable or enables a `wanted` action.
    /// Fails if they lead into a livelock from which neither can be reached.
    fn settle(&mut self, wanted: impl Fn(ActionId) -> bool + Copy) -> Reply<()> {
        let (variant, model) = (&self.variant, self.variant.model);
        if !variant.is_stable(self.state) {
            let reachable = variant.closure(States::from([self.state]));
            let trapped = variant.trapped(&reachable, wanted);
            let ends = reachable.into_iter().filter(|&state| {
                let answers =
                    variant.is_stable(state) || variant.successors(state).any(|it| wanted(it.action));
                answers || trapped.contains(&state)
            });
            self.state = self.random.choice(Vec::from_iter(ends)).unwrap_or(self.state);
            if trapped.contains(&self.state) {
                let state = model.describe(self.state);
                return Err(format!("the model only takes `tau` steps from `{state}`, for ever").into());
            }
        }
        Ok(model.require_explored(self.state)?)
    }

    /// Takes one of the `wanted` actions, or comes to rest in a stable state that has none.
    fn take(&mut self, wanted: impl Fn(ActionId) -> bool + Copy) -> Reply<Option<ActionId>> {
        self.settle(wanted)?;
        let options = || self.variant.successors(self.state).filter(|transition| wanted(transition.action));
        let count = options().count();
        let taken = options().nth(if count > 1 { self.random.usize(..count) } else { 0 });
        Ok(taken.inspect(|transition| self.state = transition.target).map(|transition| transition.action))
    }
}

impl System for Simulator<'_> {
    fn reset(&mut self) -> Reply<()> {
        self.state = self.variant.model.initial();
        Ok(())
    }

    fn offer(&mut self, action: &str) -> Reply<bool> {
        let model = self.variant.model;
        let respelt = || model.find_action(action).filter(|&id| model.action(id).kind() == ActionKind::Plain);
        let action = self.plain.get(action).copied().or_else(respelt);
        Ok(self.take(|own| Some(own) == action)?.is_some())
    }

    fn input(&mut self, action: &str) -> Reply<bool> {
        let action = self.inputs.get(action).copied();
        Ok(self.take(|own| Some(own) == action)?.is_some())
    }

    fn observe(&mut self, _timeout: Duration) -> Reply<Option<String>> {
        let model = self.variant.model;
        let output = self.take(|action| model.action(action).kind() == ActionKind::Output)?;
        Ok(output.map(|output| model.action(output).name().into()))
    }

    fn enabled(&mut self) -> Reply<Option<Vec<String>>> {
        self.take(|_| false)?;
        let enabled = self.variant.enabled(self.state).into_iter();
        Ok(Some(enabled.map(|action| self.variant.model.action(action).label().into()).collect()))
    }

    fn is_simulated(&self) -> bool {
        true
    }
}

/// Answers requests as an adapter for `model` until they end. Without a `product`, it is the
/// one that it is told. With one, it also agrees with what it is told on the `open` features.
pub(crate) fn serve(
    model: &Model,
    product: Option<(&Product, &[String])>,
    seed: u64,
    requests: impl BufRead,
    mut answers: impl Write,
) -> Result<()> {
    let mut simulator = product.map(|(product, _)| Simulator::new(model, product, seed));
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
                    *simulator = Some(Simulator::new(model, &model.features().product(known)?, seed));
                }
                Ok(greeting(model, product, told))
            }
            (request, Some(simulator)) => answer(simulator, &request),
            (_, None) => {
                Err(format!("without {}, the first request must be `start`", Setting::Product).into())
            }
        };
        let failure = |cause: Box<_>| Answer { error: Some(format!("{cause}")), ..Answer::default() };
        encode(&answer.unwrap_or_else(failure), &mut line);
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
        let open = |feature: &str| open.contains(feature);
        told.retain(|feature| model.features().id(feature).is_none() || open(feature));
        told.extend(product.features().filter(|feature| !open(feature)).map(String::from));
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
        Request::Start { .. } | Request::Reset => answer.ok = system.reset().map(|()| Some(true))?,
        Request::Offer { action } => answer.accepted = Some(system.offer(action)?),
        Request::Input { action } => answer.accepted = Some(system.input(action)?),
        Request::Observe { .. } => answer.output = Some(system.observe(Duration::ZERO)?),
        Request::Enabled => answer.enabled = system.enabled()?,
    }
    Ok(answer)
}
