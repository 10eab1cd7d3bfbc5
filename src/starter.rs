//! A small project to start from.

use std::fmt;
use std::path::Path;

use crate::output::write_atomically;
use crate::{Error, Location, Result};

const README: &str = include_str!("starter/README.md");

const FILES: [(&str, &str); 6] = [
    ("README.md", README),
    ("spec.fam", include_str!("starter/spec.fam")),
    ("impl.fam", include_str!("starter/impl.fam")),
    ("products.csv", include_str!("starter/products.csv")),
    ("suite.json", include_str!("starter/suite.json")),
    ("adapter.py", include_str!("starter/adapter.py")),
];

/// A new project with two models, a list of products, a suite and an adapter.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Starter {
    folder: String,
    files: Vec<&'static str>,
    /// What its README suggests to try.
    commands: Vec<&'static str>,
}

impl Starter {
    /// Writes the project into `folder`, which is made if need be.
    ///
    /// # Errors
    /// If one of its files exists already, or cannot be written. None is then left behind.
    pub fn write(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let paths = FILES.map(|(name, _)| folder.join(name));
        if let Some(path) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
            return Err(Error::input("this file exists already")
                .with_help("name a new folder, as in `refam init door`")
                .at(Location::whole(path.display().to_string())));
        }
        std::fs::create_dir_all(folder).map_err(|cause| Error::io(folder, "create it", &cause))?;
        for (path, (_, content)) in paths.iter().zip(FILES) {
            if let Err(error) = write_atomically(path, content.as_bytes()) {
                // Half a project would stand in the way of a second try.
                for path in &paths {
                    let _ = std::fs::remove_file(path);
                }
                return Err(error);
            }
        }
        Ok(Self {
            folder: folder.display().to_string(),
            files: FILES.map(|(name, _)| name).into(),
            commands: README.lines().filter(|line| line.starts_with("refam ")).collect(),
        })
    }
}

impl fmt::Display for Starter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Wrote {} in {}\n\nThere, try:", self.files.join(", "), self.folder)?;
        self.commands.iter().try_for_each(|command| writeln!(f, "  {command}"))
    }
}
