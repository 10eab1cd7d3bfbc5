//! Events a second, and the memory for logs of two lengths.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;

use crate::bench::Bench;
use crate::composed::generated;

const VENDING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/models/vending.fam");
const EVENTS: usize = 1_000_000;

type Log = Box<dyn Iterator<Item = String>>;

pub fn run(bench: &Bench) {
    let json =
        |event| format!(r#"{{"time": "2030-01-01T10:00:00.000", "level": "info", "event": "{event}"}}"#);
    let rows = drinks().map(|event| format!(r#""2030-01-01T10:00:00.000","info","{event}""#));
    let table = std::iter::once("time,level,event".to_owned()).chain(rows);
    bench.write(
        "counter.fam",
        "var n : 0..1000000000 = 0\ninitial s\ns -> s : tick do n = n + 1\ns -> s : show(n)!\n",
    );
    let ticks = || std::iter::repeat("tick".to_owned());
    let workloads: [(&str, &str, Log); 7] = [
        ("`vending.fam`, one action on each line", VENDING, Box::new(drinks())),
        ("the same as JSON lines", VENDING, Box::new(drinks().map(json))),
        ("the same as CSV", VENDING, Box::new(table)),
        ("`lift 20`", &generated(bench, "lift 20"), Box::new(calls(20))),
        ("`ecus 50`", &generated(bench, "ecus 50"), Box::new(faults(50))),
        ("a counter, whose states never recur", "counter.fam", Box::new(ticks())),
        (
            "the same, where every second event has a new argument",
            "counter.fam",
            Box::new(ticks().zip(1..).flat_map(|(tick, count): (_, u64)| [tick, format!("show({count})")])),
        ),
    ];
    for (name, model, mut log) in workloads {
        let mut text = String::new();
        let [short, long] = [EVENTS, 3 * EVENTS].map(|more| {
            log.by_ref().take(more).for_each(|event| writeln!(text, "{event}").unwrap());
            bench.write("events.log", &text);
            bench.refam(&["replay", model, "events.log"], 0)
        });
        let rate = 4.0 / long.seconds;
        let measured = format!(
            "{rate:.1} million events/s; {:.0} MB after 1 million, {:.0} MB after 4",
            short.megabytes, long.megabytes
        );
        bench.row(name, measured, "1 million events/s, in constant memory");
    }
}

/// The log of a system that takes one `turn` after another.
fn endless(mut turn: impl FnMut(&mut Rng) -> Vec<String>) -> impl Iterator<Item = String> {
    let mut random = Rng::with_seed(1);
    std::iter::repeat_with(move || turn(&mut random)).flatten()
}

fn drinks() -> impl Iterator<Item = String> {
    let sales = ["coin tea steep take", "card soda take", "coin cancel refund"];
    endless(move |random| random.choice(sales).unwrap().split(' ').map(String::from).collect())
}

/// A lift that keeps its direction while somebody waits that way.
fn calls(floors: usize) -> impl Iterator<Item = String> {
    let (mut floor, mut is_rising, mut called) = (0, true, BTreeSet::new());
    endless(move |random| {
        let caller = random.usize(..floors);
        if called.is_empty() || random.u8(..10) < 3 {
            return Vec::from_iter(called.insert(caller).then(|| format!("call{caller}?")));
        }
        if called.remove(&floor) {
            return vec!["open!".into(), "close!".into()];
        }
        is_rising = called.last() > Some(&floor) && (is_rising || called.first() > Some(&floor));
        floor = if is_rising { floor + 1 } else { floor - 1 };
        vec![if is_rising { "up!" } else { "down!" }.into()]
    })
}

fn faults(units: usize) -> impl Iterator<Item = String> {
    let (mut counts, ignition) = (vec![0; units + 1], || "ignition?".to_owned());
    std::iter::once(ignition()).chain(endless(move |random| {
        let unit = random.usize(1..=units);
        if random.u8(..100) == 0 {
            return vec![ignition(), ignition()];
        }
        counts[unit] = if random.u8(..5) == 0 { 0 } else { (counts[unit] + 1) % 4 };
        match counts[unit] {
            0 => vec![format!("reset{unit}?")],
            3 => vec![format!("fault{unit}?"), format!("warn{unit}!")],
            _ => vec![format!("fault{unit}?")],
        }
    }))
}
