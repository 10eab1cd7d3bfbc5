//! A system in another process, driven through the adapter protocol.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

use super::control::Abort;
use super::process::{EXIT_DELAY, MAX_LINE, NoAnswer, Process, excerpt};
use super::protocol::{Answer, Request, VERSION, encode};
use super::{Reply, Stop, System, Timeouts};
use crate::features::Product;
use crate::text::{listed, normalise};
use crate::{Error, Setting};

/// How long an adapter that is in the middle of a step gets to notice that its input was closed.
const TIME_TO_NOTICE_CLOSED_INPUT: Duration = Duration::from_secs(1);

/// A [`System`] that is a command which speaks the adapter protocol.
///
/// The command starts when it is first needed, and again after any error.
/// Dropping the adapter ends the process and its descendants.
///
/// ```no_run
/// use refam::features::FeatureModel;
/// use refam::run::{Adapter, System};
///
/// let product = FeatureModel::new(["Tea"], [])?.product(["Tea"])?;
/// let mut adapter = Adapter::new(std::process::Command::new("./adapter"), &product).build("4f2a");
/// adapter.reset()?;
/// assert!(adapter.offer("pay")?);
/// # Ok::<(), Box<dyn std::error::Error + Send + Sync>>(())
/// ```
pub struct Adapter {
    command: Command,
    product: Product,
    /// The features on which the adapter's own product must agree with ours.
    compared: Vec<String>,
    build: Option<String>,
    timeouts: Timeouts,
    stop: Stop,
    verbose: bool,
    process: Option<Process>,
    /// When the current test started, and how long it may take.
    test: Option<(Instant, Duration)>,
    supports_enabled: bool,
    simulated: bool,
    line: Vec<u8>,
}

/// How long an answer may take, and the setting that says so.
struct TimeLimit {
    left: Duration,
    setting: Setting,
    value: Duration,
}

impl Adapter {
    /// An adapter that is told to drive `product`.
    pub fn new(command: Command, product: &Product) -> Self {
        Self {
            command,
            product: product.clone(),
            compared: product.concrete_names().map(String::from).collect(),
            build: None,
            timeouts: Timeouts::default(),
            stop: Stop::default(),
            verbose: false,
            process: None,
            test: None,
            supports_enabled: false,
            simulated: false,
            line: Vec::new(),
        }
    }

    /// Names the build that the adapter should drive.
    #[must_use]
    pub fn build(mut self, label: &str) -> Self {
        self.build = Some(label.into());
        self
    }

    /// Sets the timeouts for starting, for each step and for shutting down.
    #[must_use]
    pub fn timeouts(mut self, timeouts: Timeouts) -> Self {
        self.timeouts = timeouts;
        self
    }

    /// Makes every wait end once `stop` is due.
    #[must_use]
    pub fn stop(mut self, stop: &Stop) -> Self {
        self.stop = stop.clone();
        self
    }

    /// Whether to copy every message, and the adapter's standard error, to standard error.
    #[must_use]
    pub fn verbose(mut self, verbose: bool) -> Self {
        self.verbose = verbose;
        self
    }

    /// Lets the adapter's product differ in the features that the user left `open`.
    #[must_use]
    pub fn leaving_open(mut self, open: &[String]) -> Self {
        let open = BTreeSet::from_iter(open);
        self.compared.retain(|feature| !open.contains(feature));
        self
    }

    fn launch(&mut self) -> Reply<()> {
        let process = Process::spawn(&mut self.command, self.verbose).map_err(|cause| {
            let program = self.command.get_program().display();
            Abort::Unusable(Error::input(format!("cannot start the adapter `{program}`: {cause}")).with_help(
                "give the program and its arguments after `--` as separate words; no shell runs them",
            ))
        })?;
        self.process = Some(process);
        let request = Request::Start {
            protocol: VERSION,
            product: self.product.features().map(String::from).collect(),
            name: self.product.name().map(String::from),
            build: self.build.clone(),
        };
        let greeting = self.ask(&request, |answer| answer.protocol.is_some().then_some(answer))?;
        if let Err(error) = self.confirm(&greeting) {
            self.end(self.timeouts.grace);
            return Err(Abort::Unusable(error).into());
        }
        self.supports_enabled = greeting.supports.is_some_and(|all| all.iter().any(|name| name == "enabled"));
        self.simulated = greeting.simulated == Some(true);
        Ok(())
    }

    /// Fails unless the adapter drives what it was asked to.
    fn confirm(&self, greeting: &Answer) -> crate::Result<()> {
        if let Some(version) = greeting.protocol.filter(|&version| version != VERSION) {
            return Err(Error::input(format!("the adapter speaks protocol {version}, and refam {VERSION}"))
                .with_help("use an adapter and a refam that speak the same version"));
        }
        if let (Some(wanted), Some(driven)) = (&self.build, &greeting.build)
            && wanted != driven
        {
            return Err(Error::input(format!("the adapter drives the build `{driven}`, not `{wanted}`"))
                .with_help(format!("deploy that build, or correct {}", Setting::Build)));
        }
        let Some(driven) = &greeting.product else { return Ok(()) };
        let driven: BTreeSet<_> = driven.iter().map(|feature| normalise(feature)).collect();
        let differences: Vec<_> = (self.compared.iter())
            .filter(|feature| driven.contains(feature.as_str()) != self.product.has(feature))
            .map(|feature| format!("{} {feature}", if self.product.has(feature) { "lacks" } else { "has" }))
            .collect();
        if differences.is_empty() {
            return Ok(());
        }
        let (wanted, differences) = (&self.product, listed(differences, 12));
        Err(Error::input(format!("the adapter drives another product than {wanted}: it {differences}"))
            .with_help(format!("connect it to that product, or correct {}", Setting::Product)))
    }

    fn time_for(&self, request: &Request) -> TimeLimit {
        let Timeouts { start, step, .. } = self.timeouts;
        let own = match *request {
            Request::Start { .. } | Request::Reset => {
                return TimeLimit { left: start, setting: Setting::StartTimeout, value: start };
            }
            Request::Observe { timeout } => {
                step.saturating_add(Duration::try_from_secs_f64(timeout).unwrap_or(Duration::MAX))
            }
            _ => step,
        };
        match self.test.map(|(start, limit)| (limit.saturating_sub(start.elapsed()), limit)) {
            Some((left, value)) if left <= own => TimeLimit { left, setting: Setting::TestTimeout, value },
            _ => TimeLimit { left: own, setting: Setting::StepTimeout, value: step },
        }
    }

    /// Sends `request`, and returns what `pick` finds in the answer. Any error ends the process.
    fn ask<T>(&mut self, request: &Request, pick: impl FnOnce(Answer) -> Option<T>) -> Reply<T> {
        let limit = self.time_for(request);
        let process = self.process.as_mut().ok_or("the adapter is not running: reset it first")?;
        encode(request, &mut self.line);
        log(self.verbose, "->", &self.line);
        let expects = request.expects();
        let problem = match process.exchange(&self.line, limit.left, &self.stop) {
            Ok(line) => {
                log(self.verbose, "<-", line);
                let json = crate::files::decode_line(line).unwrap_or_default();
                match serde_json::from_str::<Answer>(&json) {
                    Ok(Answer { error: Some(error), .. }) => format!("could not do {request}: {error}"),
                    answer => match answer.ok().and_then(pick) {
                        Some(value) => return Ok(value),
                        None => format!("answered {request} with `{}`, not {expects}", excerpt(line)),
                    },
                }
            }
            Err(NoAnswer::Stopped) => {
                self.end(self.timeouts.grace.min(TIME_TO_NOTICE_CLOSED_INPUT));
                return Err(Abort::Stopped.into());
            }
            Err(NoAnswer::Ended) => format!("ended before it answered {request}"),
            Err(NoAnswer::TimedOut) => {
                let limit = limit.setting.set_to(limit.value.as_secs_f64());
                format!("did not answer {request} within {limit}; does it flush each line?")
            }
            Err(NoAnswer::LongLine) => format!("answered {request} with over {} MiB", MAX_LINE >> 20),
            Err(NoAnswer::ExtraOutput(text)) => {
                format!("printed `{text}` around {request}; only its answers may go to standard output")
            }
        };
        Err(format!("the adapter {problem}{}", self.end(self.timeouts.grace.min(EXIT_DELAY))).into())
    }

    /// Ends the process, and returns what is known about its end.
    fn end(&mut self, timeout: Duration) -> String {
        let Some(mut process) = self.process.take() else { return String::new() };
        let status = process.end(timeout, self.timeouts.grace).filter(|status| !status.success());
        let mut text = status.map(|status| format!(" ({status})")).unwrap_or_default();
        let errors = process.errors();
        if !errors.is_empty() {
            text += "\nits standard error:";
            text.extend(errors.lines().map(|line| format!("\n  {line}")));
        }
        text
    }
}

fn log(verbose: bool, arrow: &str, line: &[u8]) {
    if verbose {
        let _ = writeln!(std::io::stderr(), "{arrow} {}", String::from_utf8_lossy(line).trim_end());
    }
}

impl System for Adapter {
    fn start(&mut self) -> Reply<()> {
        if self.process.is_none() { self.launch() } else { Ok(()) }
    }

    fn reset(&mut self) -> Reply<()> {
        self.test = None;
        self.start()?;
        self.ask(&Request::Reset, |answer| (answer.ok == Some(true)).then_some(()))
    }

    fn offer(&mut self, action: &str) -> Reply<bool> {
        self.ask(&Request::Offer { action: action.into() }, |answer| answer.accepted)
    }

    fn input(&mut self, action: &str) -> Reply<bool> {
        self.ask(&Request::Input { action: action.into() }, |answer| answer.accepted)
    }

    fn observe(&mut self, timeout: Duration) -> Reply<Option<String>> {
        self.ask(&Request::Observe { timeout: timeout.as_secs_f64() }, |answer| answer.output)
    }

    fn enabled(&mut self) -> Reply<Option<Vec<String>>> {
        if self.supports_enabled {
            self.ask(&Request::Enabled, |answer| answer.enabled).map(Some)
        } else {
            Ok(None)
        }
    }

    fn finish_within(&mut self, limit: Duration) {
        self.test = Some((Instant::now(), limit));
    }

    fn is_simulated(&self) -> bool {
        self.simulated
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        self.end(self.timeouts.grace);
    }
}
