//! Making inputs, and measuring a process.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub const REFAM: &str = env!("CARGO_BIN_EXE_refam");

/// Commands run in a folder under `target` that keeps generated inputs from run to run.
pub struct Bench {
    pub folder: PathBuf,
}

/// The median wall time of some runs, and the CPU time and the peak memory of one.
#[derive(Clone, Debug, Default)]
pub struct Measure {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub megabytes: f64,
    pub status: i32,
    pub stdout: String,
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.seconds {
            ..0.01 => write!(f, "{:.1} ms", self.seconds * 1e3),
            ..1.0 => write!(f, "{:.0} ms", self.seconds * 1e3),
            _ => write!(f, "{:.2} s", self.seconds),
        }?;
        write!(f, ", {:.0} MB", self.megabytes)
    }
}

impl Measure {
    /// What the program has printed with `--json`.
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

/// The worst time and the worst memory.
pub fn worst(measures: impl IntoIterator<Item = Measure>) -> Measure {
    measures.into_iter().fold(Measure::default(), |worst, next| Measure {
        seconds: worst.seconds.max(next.seconds),
        megabytes: worst.megabytes.max(next.megabytes),
        ..next
    })
}

/// A path under `../shared`.
pub fn shared(path: &str) -> String {
    format!("{}/../shared/{path}", env!("CARGO_MANIFEST_DIR"))
}

/// A path as the corpus's tables write it.
pub fn corpus(path: &str) -> String {
    shared(&format!("corpus/{path}"))
}

/// The rows of one of the corpus's tables.
pub fn table(path: &str) -> Vec<BTreeMap<String, String>> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(corpus(path)).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

impl Bench {
    pub fn new() -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench");
        std::fs::create_dir_all(&folder).unwrap();
        Self { folder }
    }

    /// Writes an input.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    /// Makes an input with one of the generators in `../shared/workloads`, unless it is there.
    pub fn generate(&self, name: &str, command: &str) {
        if !self.folder.join(name).exists() {
            let (script, arguments) = command.split_once(' ').unwrap();
            let mut python = Command::new("python3");
            python.arg("-B").arg(shared(&format!("workloads/{script}"))).args(arguments.split(' '));
            let output = python.env("REFAM", REFAM).current_dir(&self.folder).output().unwrap();
            assert!(output.status.success(), "{output:?}");
            self.write(name, output.stdout);
        }
    }

    /// Measures `refam`, which must exit with `status`.
    pub fn refam(&self, arguments: &[&str], status: i32) -> Measure {
        let measure = self.measure(REFAM, arguments, 5);
        assert_eq!(measure.status, status, "refam {}", arguments.join(" "));
        measure
    }

    /// Runs a program once under GNU time, and then up to `runs` times against the clock.
    pub fn measure(&self, program: &str, arguments: &[&str], runs: usize) -> Measure {
        let command = |program| {
            let mut command = Command::new(program);
            command.current_dir(&self.folder);
            command
        };
        let output =
            command("time").args(["-f", "\n%U %S %M", program]).args(arguments).output().expect("GNU time");
        let stderr = String::from_utf8_lossy(&output.stderr);
        let figures = stderr.lines().last().unwrap().split(' ').map(|figure| figure.parse::<f64>().unwrap());
        let [user, system, kilobytes] = Vec::from_iter(figures).try_into().unwrap();
        let mut times = Vec::new();
        while times.len() < runs && times.iter().sum::<f64>() < 4.0 {
            let start = Instant::now();
            command(program).args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).status().unwrap();
            times.push(start.elapsed().as_secs_f64());
        }
        times.sort_by(f64::total_cmp);
        Measure {
            seconds: times[times.len() / 2],
            cpu_seconds: user + system,
            megabytes: kilobytes * 1024.0 / 1e6,
            status: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
        }
    }

    /// Prints one line of the table.
    pub fn row(&self, work: &str, measured: impl fmt::Display, target: &str) {
        println!("| {work} | {measured} | {target} |");
    }
}
