//! A system in this process against its model, across products.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use super::{Breach, Search};
use crate::Result;
use crate::features::Product;
use crate::run::{Reply, Runner, Stop, System, Verdict, Walk};

impl Search<'_> {
    /// Walks the model together with the system that `build` gives for each product. Anything but a
    /// pass is a breach, so an error or a panic of the system is one.
    ///
    /// # Errors
    /// If no product satisfies the condition, or a limit is reached.
    pub fn conformance<S: System>(&self, mut build: impl FnMut(&Product) -> S) -> Result<Option<Breach>> {
        let stop = Stop::new(Default::default(), &self.limits);
        self.smallest(|product, larger| {
            let mut system = PanicCatcher { system: build(product), calls: Vec::new() };
            let mut runner = Runner::new(self.model, product).limits(&self.limits).stop(&stop).max_errors(1);
            let report = runner.walk(Walk::new(self.steps, self.seed), &mut system)?;
            let mut test = report.test;
            let mut found = report.outcomes.into_iter().find(|outcome| outcome.verdict != Verdict::Passed);
            // This walk may have missed the fault that another found in the larger product.
            if found.is_none()
                && let Some(larger) = larger
            {
                test.clone_from(&larger.test);
                let outcomes = runner.run(&test, &mut system)?;
                found = outcomes.into_iter().find(|outcome| outcome.verdict == Verdict::Failed);
            }
            self.limits.check()?;
            Ok(found.map(|outcome| Breach { product: product.clone(), test, outcome }))
        })
    }
}

/// Turns a system's panic into an error, and says in each error what led to it.
struct PanicCatcher<S> {
    system: S,
    /// The actions since the last reset.
    calls: Vec<String>,
}

impl<S> PanicCatcher<S> {
    fn call<T>(&mut self, action: Option<&str>, work: impl FnOnce(&mut S) -> Reply<T>) -> Reply<T> {
        if let Some(action) = action {
            self.calls.push(action.into());
        }
        let cause = match catch_unwind(AssertUnwindSafe(|| work(&mut self.system))) {
            Ok(Ok(answer)) => return Ok(answer),
            Ok(Err(cause)) if cause.is::<crate::run::control::Abort>() => return Err(cause),
            Ok(Err(cause)) => cause.to_string(),
            Err(panic) => {
                let text =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                format!("the system panicked: {}", text.unwrap_or("(no message)"))
            }
        };
        Err(format!("{cause}\ngiven:   {}", self.calls.join(", ")).into())
    }
}

impl<S: System> System for PanicCatcher<S> {
    fn start(&mut self) -> Reply<()> {
        self.call(None, S::start)
    }

    fn reset(&mut self) -> Reply<()> {
        self.calls.clear();
        self.call(Some("(reset)"), S::reset)
    }

    fn offer(&mut self, action: &str) -> Reply<bool> {
        self.call(Some(action), |system| system.offer(action))
    }

    fn input(&mut self, action: &str) -> Reply<bool> {
        self.call(Some(action), |system| system.input(action))
    }

    fn observe(&mut self, timeout: Duration) -> Reply<Option<String>> {
        self.call(None, |system| system.observe(timeout))
    }

    fn enabled(&mut self) -> Reply<Option<Vec<String>>> {
        self.call(None, S::enabled)
    }
}
