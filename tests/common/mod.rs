//! Running the binary as a user would.

use std::path::Path;
use std::process::Command;

pub const REFAM: &str = env!("CARGO_BIN_EXE_refam");

/// All states and transitions of a small model.
#[track_caller]
pub fn state_graph(model: &refam::model::Model) -> refam::model::StateGraph {
    model.state_graph(&Default::default(), &Default::default()).unwrap()
}

/// What a run of `refam` left behind.
#[derive(Debug)]
pub struct Output {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Output {
    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }
}

/// Runs `refam` in `folder`.
pub fn refam_in(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(REFAM).args(arguments).current_dir(folder).output().unwrap().into()
}

/// Runs `refam` in the root of the repository.
pub fn refam(arguments: &[&str]) -> Output {
    refam_in(Path::new(env!("CARGO_MANIFEST_DIR")), arguments)
}

/// The words of `line`, with the binary for `refam`, and then `more`.
pub fn words<'a>(line: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    let words = line.split_whitespace().map(|word| if word == "refam" { REFAM } else { word });
    words.chain(more.iter().copied()).collect()
}

/// A temporary folder of files.
pub struct Folder(tempfile::TempDir);

impl Folder {
    /// A folder with these names and contents.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn refam(&self, arguments: &[&str]) -> Output {
        refam_in(self.path(), arguments)
    }

    /// Runs `refam` with the [`words`] of `line`.
    pub fn run(&self, line: &str) -> Output {
        self.refam(&words(line, &[]))
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    #[track_caller]
    pub fn write(&self, name: &str, content: &str) {
        std::fs::write(self.path().join(name), content).unwrap();
    }
}
