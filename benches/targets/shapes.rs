//! Rings and shared data, for which the first order of variables is a poor one; and a long fair run.

use crate::bench::Bench;
use crate::composed::generated;

/// Accounts in a ring, each of which may pass money to the next.
const ACCOUNTS: &str = "const N = 20
features T{0..N-1}
var money : (0..7)[N] = 3
component Transfer(i) [T{i}] {
var held : 0..2 = 0
initial idle
idle -> moving : send{i}(x: 1..2)? when money[i] >= x do money[i] = money[i] - x, held = x
moving -> idle : sent{i}! when money[(i + 1) % N] + held <= 7 do money[(i + 1) % N] = money[(i + 1) % N] + held, held = 0
moving -> idle : back{i}! when money[i] + held <= 7 do money[i] = money[i] + held, held = 0
}
instance Transfer(0..N-1)";

/// Workers that update one total under a lock.
const WORKERS: &str = "const N = 10
features W{1..N}
var lock : 0..N = 0
var total : 0..100 = 0
var busy : 0..N = 0
component Worker(i) [W{i}] {
var read : 0..3 = 0
initial idle
idle -> waiting : start{i}? do busy = busy + 1
waiting -> reading : tau when lock == 0 do lock = i, read = total % 4
reading -> written : tau do total = (total + read + 1) % 101
written -> idle : done{i}(busy)! do lock = 0, busy = busy - 1
}
instance Worker(1..N)";

/// Readers and writers of a version number.
const READERS: &str = "const N = 8
features R{1..N}
var readers : 0..N = 0
var waiting : 0..N = 0
var writing : bool = false
var version : 0..7 = 0
component Client(i) [R{i}] {
var seen : 0..7 = 0
initial idle
idle -> reader : read{i} when !writing & waiting == 0 do readers = readers + 1, seen = version
reader -> idle : done{i}(seen) do readers = readers - 1
idle -> queued : want{i} do waiting = waiting + 1
queued -> writer : write{i} when readers == 0 & !writing do writing = true, waiting = waiting - 1
writer -> idle : commit{i} do writing = false, version = (version + 1) % 8
}
instance Client(1..N)";

pub fn run(bench: &Bench) {
    for (name, text) in [
        ("8 readers and writers", READERS),
        ("10 workers that share a lock and two counters", WORKERS),
        ("a ring of 20 accounts", ACCOUNTS),
    ] {
        bench.write("shape.fam", text);
        bench.row(&format!("`inspect` of {name}"), bench.refam(&["inspect", "shape.fam"], 0), "");
    }
    let philosophers = generated(bench, "philosophers 100");
    let property = "--property=always (P0.l => eventually P0.eating)";
    let starving = bench.refam(&["verify", &philosophers, property, "--fair=components"], 1);
    bench.row("a fair run of `philosophers 100` on which one starves", starving, "");
}
