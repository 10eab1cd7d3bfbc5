//! A state diagram of any number of parallel regions, for tests and benchmarks.

/// Each region is idle, busy or done, and needs its feature to start. One `tick` ends all that are busy, each with
/// an output, and a fault in any of them leaves the whole parallel state. If the diagram `is_faulty`, one region
/// does not go back to being idle.
pub fn regions(count: usize, is_faulty: bool) -> String {
    let features = Vec::from_iter((0..count).map(|n| format!("F{n}"))).join(", ");
    let region = |n| {
        let after_reset = if is_faulty && n == count / 2 { "Busy" } else { "Idle" };
        format!(
            "[*] --> Idle{n}\nIdle{n} --> Busy{n} : start{n}? [F{n}]\nBusy{n} --> Done{n} : tick? / done{n}!\n\
             Done{n} --> {after_reset}{n} : reset{n}?\n"
        )
    };
    let regions = Vec::from_iter((0..count).map(region)).join("--\n");
    let faults = String::from_iter((0..count).map(|n| format!("Busy{n} --> Off : fault{n}?\n")));
    format!(
        "@startuml\n' refam: features {features}\n[*] --> Off\nstate On {{\n{regions}}}\n\
         Off --> On : power?\nOn --> Off : power?\n{faults}@enduml\n"
    )
}
