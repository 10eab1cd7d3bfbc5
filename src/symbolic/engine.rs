//! The choice between a search and sets of states.
//!
//! Neither can be told beforehand to be the quicker. So the search gets a head start, which is enough for small
//! models, and then the two run side by side. The one that needs fewer steps gives the answer: whichever ends
//! first on the clock waits until the other has taken as many. With one thread they take turns, with growing
//! budgets, and the same one wins.

use crate::{Engine, Error, ErrorKind, Limit, Limits, Result, tuning};

/// The result of `job`, which gets limits that name the engine to use. A result that is not `complete`, as a
/// limit has cut it short, is given only if neither engine has a better one.
///
/// `job` may run several times, and is stopped as if its time were up.
pub(crate) fn choose_engine<T: Send>(
    limits: &Limits,
    job: impl Fn(&Limits) -> Result<T> + Sync,
    is_complete: impl Fn(&T) -> bool + Sync,
) -> Result<T> {
    if limits.engine.is_some() {
        return job(limits);
    }
    let contest = Contest { limits, job: &job, is_complete: &is_complete };
    let mut search = contest.run(limits.for_engine(Engine::Search, limits.head_start));
    if search.standing == Standing::Answered {
        return search.accept(limits);
    }
    let diagrams = if search.standing == Standing::GaveUp {
        contest.run(limits.for_engine(Engine::Diagrams, u64::MAX))
    } else if limits.thread_count() > 1 {
        contest.side_by_side(&mut search)
    } else {
        contest.in_turns(&mut search)
    };
    let diagrams_win = match (search.standing, diagrams.standing) {
        (Standing::Answered, Standing::Answered) => search.steps() > search_steps_worth(diagrams.steps()),
        (Standing::Answered, _) => false,
        (_, Standing::Answered) => true,
        _ => search.result.is_err() && diagrams.result.is_ok(),
    };
    if diagrams_win { diagrams.accept(limits) } else { search.accept(limits) }
}

/// The most steps in which a search beats diagrams that took `steps`. Diagrams have a start-up cost, and a search
/// that cannot end takes much memory meanwhile, so their first steps count less.
fn search_steps_worth(steps: u64) -> u64 {
    (steps / tuning::DISCOUNT_OF_FIRST_DIAGRAM_STEPS)
        .max(steps.saturating_sub(tuning::DISCOUNTED_DIAGRAM_STEPS))
}

/// The most steps in which diagrams might beat a search that took `steps`.
fn diagram_steps_worth(steps: u64) -> u64 {
    steps
        .saturating_mul(tuning::DISCOUNT_OF_FIRST_DIAGRAM_STEPS)
        .min(steps.saturating_add(tuning::DISCOUNTED_DIAGRAM_STEPS))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// With a verdict, or with an error that the other engine cannot mend.
    Answered,
    /// It reached a limit.
    GaveUp,
    OverBudget,
}

/// One run of the job.
struct Attempt<T> {
    result: Result<T>,
    standing: Standing,
    limits: Limits,
}

impl<T> Attempt<T> {
    fn steps(&self) -> u64 {
        self.limits.steps()
    }

    fn accept(self, limits: &Limits) -> Result<T> {
        limits.adopt(&self.limits);
        self.result
    }
}

struct Contest<'a, T> {
    limits: &'a Limits,
    job: &'a (dyn Fn(&Limits) -> Result<T> + Sync),
    is_complete: &'a (dyn Fn(&T) -> bool + Sync),
}

impl<T: Send> Contest<'_, T> {
    fn run(&self, limits: Limits) -> Attempt<T> {
        let result = (self.job)(&limits);
        // A user who bounds the states of a search wants refam to give up there.
        let must_stop = limits.engine == Some(Engine::Search) && limits.given_max_states().is_some();
        let standing = match result.as_ref().map_err(Error::kind) {
            _ if limits.is_over_budget() => Standing::OverBudget,
            Ok(answer) if (self.is_complete)(answer) || must_stop => Standing::Answered,
            Err(ErrorKind::Limit(Limit::MaxStates)) if must_stop => Standing::Answered,
            Ok(_) | Err(ErrorKind::Limit(_)) => Standing::GaveUp,
            Err(_) => Standing::Answered,
        };
        Attempt { result, standing, limits }
    }

    /// Runs the search anew, and gives the attempt of the diagrams.
    fn side_by_side(&self, search: &mut Attempt<T>) -> Attempt<T> {
        let [of_search, of_diagrams] =
            [Engine::Search, Engine::Diagrams].map(|it| self.limits.for_engine(it, u64::MAX));
        let run = |own: &Limits, other: &Limits, worth: fn(u64) -> u64| {
            let attempt = self.run(own.clone());
            if attempt.standing == Standing::Answered {
                other.set_budget(worth(attempt.steps()));
            }
            attempt
        };
        let diagrams;
        (diagrams, *search) = self.limits.join(
            || run(&of_diagrams, &of_search, search_steps_worth),
            || run(&of_search, &of_diagrams, diagram_steps_worth),
        );
        // The memory that ran out may have been the search's.
        let lacked_memory =
            diagrams.result.as_ref().is_err_and(|it| it.kind() == ErrorKind::Limit(Limit::Memory));
        if lacked_memory && search.standing == Standing::GaveUp {
            return self.run(self.limits.for_engine(Engine::Diagrams, u64::MAX));
        }
        diagrams
    }

    /// As [`Self::side_by_side`], on one thread.
    fn in_turns(&self, search: &mut Attempt<T>) -> Attempt<T> {
        let run = |engine, budget| self.run(self.limits.for_engine(engine, budget));
        let mut spent = self.limits.head_start;
        loop {
            let budget = spent.max(1).saturating_mul(tuning::GROWTH_OF_BUDGETS as u64);
            let diagrams = run(Engine::Diagrams, diagram_steps_worth(budget));
            let allowed = match diagrams.standing {
                Standing::Answered => search_steps_worth(diagrams.steps()),
                Standing::GaveUp => u64::MAX,
                Standing::OverBudget => budget,
            };
            if allowed > spent {
                *search = run(Engine::Search, allowed);
            }
            match (search.standing, diagrams.standing) {
                (Standing::OverBudget, Standing::OverBudget) => spent = budget,
                (Standing::GaveUp, Standing::OverBudget) => return run(Engine::Diagrams, u64::MAX),
                _ => return diagrams,
            }
        }
    }
}
