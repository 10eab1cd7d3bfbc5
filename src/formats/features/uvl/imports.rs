//! The files that a UVL file imports. They form no cycle, whether its tree uses them or not.

use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};

use super::lines::{self, Line};
use super::syntax;
use crate::files::read_text;
use crate::{Error, Limit, Result};

#[derive(Default)]
pub(super) struct Imports {
    /// The files being read, outermost first.
    open: Vec<PathBuf>,
    /// The files from which no cycle can be reached.
    acyclic: HashSet<PathBuf>,
    used: usize,
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Imports {
    /// Starts on the file at `path`, and gives its imports by the names that they go by.
    pub fn enter(&mut self, path: &Path, lines: &[Line]) -> Result<HashMap<String, PathBuf>> {
        Limit::ImportDepth.check(self.open.len())?;
        self.open.push(identity(path));
        let mut imports = HashMap::new();
        let sections = lines::sections(lines).filter(|(head, _)| head.text.eq_ignore_ascii_case("imports"));
        for line in sections.flat_map(|(_, body)| body) {
            self.add(path, &line.text, &mut imports).map_err(|error| error.at(line.place.clone()))?;
        }
        Ok(imports)
    }

    pub fn leave(&mut self) {
        self.acyclic.extend(self.open.pop());
    }

    /// Counts one use of an import in a tree.
    pub fn count(&mut self) -> Result<()> {
        Limit::Imports.spend(&mut self.used, 1)
    }

    fn add(&mut self, importer: &Path, line: &str, imports: &mut HashMap<String, PathBuf>) -> Result<()> {
        let (parts, alias) = syntax::import(line)?;
        let path = importer.with_file_name(format!("{}.uvl", parts.join("/")));
        if !path.is_file() {
            return Err(Error::input(format!("the import {} does not exist", path.display()))
                .with_help("an import's path starts at the folder of the importing file"));
        }
        let (name, file) = (path.display().to_string(), identity(&path));
        if self.open.contains(&file) {
            return Err(Error::input(format!("the imports form a cycle: {name} imports itself"))
                .with_help("move what these files share into another, and import that"));
        }
        if !self.acyclic.contains(&file) {
            self.enter(&path, &lines::split(&name.into(), &read_text(&path)?)?)?;
            self.leave();
        }
        if imports.insert(alias.clone(), path).is_some() {
            return Err(Error::input(format!("two imports are called `{alias}`"))
                .with_help("give one of them another name with `as`"));
        }
        Ok(())
    }
}
