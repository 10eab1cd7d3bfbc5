//! The data of random networks. Each condition and update is given as `.fam` text and as a function.

use std::fmt;

/// What a network with just `n` declares.
pub const SCALAR: &str = "var n : 0..2 = 0\n";

/// What any other declares besides.
pub const COLLECTIONS: &str = "\
const SIZE = 2
var a : bool[SIZE] = false
var q : queue(SIZE) of 0..1
def other(k) = a[1 - k]
def room(buffer) = SIZE - len(buffer)
def wipe do a = false, clear(q)
";

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Data {
    pub n: i64,
    pub a: [bool; 2],
    pub q: Vec<i64>,
}

impl Data {
    pub fn show(&self, has_collections: bool) -> String {
        let Self { n, a, q } = self;
        if has_collections { format!("n={n}, a={a:?}, q={q:?}") } else { format!("n={n}") }
    }
}

/// What a line can read besides the data.
#[derive(Clone, Copy)]
pub struct Context<'c> {
    pub has: &'c dyn Fn(&str) -> bool,
    /// Whether the second component is in the state that it starts in.
    pub second_is_at_start: bool,
    /// The parameter of the line's own component.
    pub i: i64,
}

/// A piece of a line. Its function gives `None` where it goes wrong.
#[derive(Clone, Copy)]
pub struct Piece<F> {
    pub text: &'static str,
    pub run: F,
}

pub type Condition = Piece<fn(&Data, Context) -> Option<bool>>;
pub type Update = Piece<fn(&mut Data, Context) -> Option<()>>;
pub type Argument = Piece<fn(&Data, Context) -> Option<i64>>;

impl<F> fmt::Debug for Piece<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text)
    }
}

impl<F> Piece<F> {
    /// The features that it names, which are the only capitals that stand alone.
    pub fn features(&self) -> impl Iterator<Item = &'static str> {
        self.text.split(|c: char| !c.is_alphanumeric()).filter(|word| crate::random::FEATURES.contains(word))
    }
}

pub const fn when(text: &'static str, run: fn(&Data, Context) -> Option<bool>) -> Condition {
    Piece { text, run }
}

pub const fn update(text: &'static str, run: fn(&mut Data, Context) -> Option<()>) -> Update {
    Piece { text, run }
}

const fn argument(text: &'static str, run: fn(&Data, Context) -> Option<i64>) -> Argument {
    Piece { text, run }
}

pub fn set_n(data: &mut Data, value: i64) -> Option<()> {
    (0..=2).contains(&value).then(|| data.n = value)
}

pub fn push(data: &mut Data, value: i64) -> Option<()> {
    (data.q.len() < 2 && value < 2).then(|| data.q.push(value))
}

pub fn pop(data: &mut Data) -> Option<()> {
    (!data.q.is_empty()).then(|| _ = data.q.remove(0))
}

pub const ALWAYS: Condition = when("", |_, _| Some(true));
pub const NOTHING: Update = update("", |_, _| Some(()));

pub const CONDITIONS_ON_N: [Condition; 2] =
    [when("n < 2", |it, _| Some(it.n < 2)), when("n == 0 | n > 1", |it, _| Some(it.n != 1))];

pub const OTHER_CONDITIONS: [Condition; 10] = [
    when("n < (A ? 2 : 1)", |it, at| Some(it.n < if (at.has)("A") { 2 } else { 1 })),
    when("B => n > 0 => C", |it, at| Some(!(at.has)("B") || it.n == 0 || (at.has)("C"))),
    when("a[0] <=> D", |it, at| Some(it.a[0] == (at.has)("D"))),
    when("!other(n % 2)", |it, _| Some(!it.a[1 - it.n as usize % 2])),
    when("any k in 0..SIZE - 1 : k >= n & !a[k]", |it, _| Some(it.a.iter().skip(it.n as usize).any(|a| !a))),
    when("all k in 0..len(q) - 1 : q[k] == i % 2", |it, at| Some(it.q.iter().all(|&item| item == at.i % 2))),
    when("(count k in bool : k == A | k == B) > n", |it, at| {
        Some(1 + i64::from((at.has)("A") != (at.has)("B")) > it.n)
    }),
    when("room(q) == SIZE | head(q) == 1", |it, _| Some(it.q.first() != Some(&0))),
    when("P1.s0", |_, at| Some(at.second_is_at_start)),
    when("!P1.s0 | n == i", |it, at| Some(!at.second_is_at_start || it.n == at.i)),
];

pub const RISKY_CONDITIONS: [Condition; 2] = [
    when("A | a[n]", |it, at| if (at.has)("A") { Some(true) } else { it.a.get(it.n as usize).copied() }),
    when("n == 0 | q[n - 1] == 0", |it, _| {
        if it.n == 0 { Some(true) } else { Some(*it.q.get(it.n as usize - 1)? == 0) }
    }),
];

pub const UPDATES_OF_N: [Update; 3] = [
    update("n = (n - 1) % 3", |it, _| set_n(it, (it.n + 2) % 3)),
    update("n = min(2, n + 1), n = n * n % 3", |it, _| set_n(it, (it.n + 1).min(2).pow(2) % 3)),
    update("n = n > 0 ? 0 : 2", |it, _| set_n(it, if it.n > 0 { 0 } else { 2 })),
];

pub const RAISE: Update = update("n = n + 1", |it, _| set_n(it, it.n + 1));

pub const OTHER_UPDATES: [Update; 7] = [
    update("n = (A ? 1 : 0) + (D ? 1 : 0)", |it, at| {
        set_n(it, i64::from((at.has)("A")) + i64::from((at.has)("D")))
    }),
    update("a[B ? 1 : n % 2] = !a[0], n = i", |it, at| {
        it.a[if (at.has)("B") { 1 } else { it.n as usize % 2 }] = !it.a[0];
        set_n(it, at.i)
    }),
    update("a = !a[0]", |it, _| {
        it.a = [!it.a[0]; 2];
        Some(())
    }),
    update("n = sum k in 0..1 : a[k] ? k + 1 - k * k : 0", |it, _| {
        set_n(it, i64::from(it.a[0]) + i64::from(it.a[1]))
    }),
    update("wipe", |it, _| {
        (it.a, it.q) = Default::default();
        Some(())
    }),
    update("clear(q), push(q, n % 2), push(q, C ? 1 : 0)", |it, at| {
        it.q = vec![it.n % 2, (at.has)("C").into()];
        Some(())
    }),
    update("wipe, push(q, 0), push(q, 1), q[n % 2] = 1, pop(q)", |it, _| {
        (it.a, it.q) = ([false; 2], vec![1]);
        Some(())
    }),
];

pub const RISKY_UPDATES: [Update; 4] = [
    update("push(q, n)", |it, _| push(it, it.n)),
    update("pop(q)", |it, _| pop(it)),
    update("a[n] = true", |it, _| it.a.get_mut(it.n as usize).map(|item| *item = true)),
    update("n = n + (C ? 1 : 0)", |it, at| set_n(it, it.n + i64::from((at.has)("C")))),
];

pub const ARGUMENTS_FROM_N: [Argument; 2] =
    [argument("n", |it, _| Some(it.n)), argument("1", |_, _| Some(1))];

pub const OTHER_ARGUMENTS: [Argument; 3] = [
    argument("len(q)", |it, _| Some(it.q.len() as i64)),
    argument("B ? n : i", |it, at| Some(if (at.has)("B") { it.n } else { at.i })),
    argument("C ? 1 : 0", |_, at| Some((at.has)("C").into())),
];
