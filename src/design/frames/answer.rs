//! Frames and their number as answers.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Map, json};

use super::{Frame, FrameDesign, FrameRequest, Frames, Marking};
use crate::answer::{aligned, column_widths};
use crate::text::counted;
use crate::{BigUint, Warning};

/// The widest table that is printed for people. Beyond it, each frame is a paragraph.
const TABLE_WIDTH: usize = 140;

/// How many frames there are. Its `Display` is one line, without its end.
#[derive(Clone, Debug)]
pub struct FrameCount {
    pub(crate) file: String,
    strength: Option<usize>,
    /// The number of frames.
    pub frames: BigUint,
}

impl FrameCount {
    pub(super) fn new(design: &FrameDesign, request: &FrameRequest, frames: BigUint) -> Self {
        Self { file: design.file.clone(), strength: request.strength, frames }
    }
}

impl fmt::Display for FrameCount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.file, counted(&self.frames, "frame"))?;
        match self.strength {
            None => Ok(()),
            Some(1) => write!(f, " with every valid choice"),
            Some(2) => write!(f, " with every valid pair of choices"),
            Some(more) => write!(f, " with every valid combination of {more} choices"),
        }
    }
}

impl Serialize for FrameCount {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({"frame_count": self.frames.to_string()}).serialize(serializer)
    }
}

/// Test frames: combinations of one choice from each category.
#[derive(Clone, Debug)]
pub struct FrameList {
    /// How many they are.
    pub count: FrameCount,
    pub(crate) frames: Frames,
}

impl FrameList {
    /// The names of the categories, and then the choices of each frame. A category that a frame leaves
    /// open has an empty cell.
    pub fn rows(&self) -> impl Iterator<Item = Vec<&str>> {
        let header = self.frames.categories.iter().map(|category| &**category).collect();
        let choices = self.frames.frames.iter().map(|frame| &frame.choices);
        let rows =
            choices.map(|row| row.iter().map(|choice| choice.as_deref().unwrap_or_default()).collect());
        std::iter::once(header).chain(rows)
    }

    /// What the user should know about the frames.
    pub fn warnings(&self) -> &[Warning] {
        &self.frames.warnings
    }

    /// Like [`FrameList::rows`], with each frame's number first and, if any has one, its marking last.
    pub(crate) fn numbered_rows(&self) -> impl Iterator<Item = Vec<String>> {
        let frames = &self.frames.frames;
        let is_marked = frames.iter().any(|frame| frame.marking.is_some());
        self.rows().enumerate().map(move |(number, mut cells)| {
            let (number, kind) = match number.checked_sub(1) {
                None => ("#".into(), "kind"),
                Some(at) => (number.to_string(), frames[at].marking.map_or("", Marking::name)),
            };
            if is_marked {
                cells.push(kind);
            }
            std::iter::once(number).chain(cells.into_iter().map(String::from)).collect()
        })
    }

    /// The categories that `frame` does not leave open, each with its choice.
    pub(crate) fn choices<'a>(&'a self, frame: &'a Frame) -> impl Iterator<Item = (&'a str, &'a str)> {
        let cells = self.frames.categories.iter().zip(&frame.choices);
        cells.filter_map(|(category, choice)| Some((&**category, choice.as_deref()?)))
    }
}

impl fmt::Display for FrameList {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.count)?;
        let table = Vec::from_iter(self.numbered_rows());
        let widths = column_widths(&table, 2);
        if widths.iter().sum::<usize>() <= TABLE_WIDTH {
            return f.write_str(&aligned(&table, &widths));
        }
        let longest = self.frames.categories.iter().map(|category| category.chars().count()).max();
        let width = longest.unwrap_or(0).min(TABLE_WIDTH);
        for (number, frame) in (1_usize..).zip(&self.frames.frames) {
            let marking = frame.marking.map(|marking| format!(" [{}]", marking.name())).unwrap_or_default();
            writeln!(f, "\nFrame {number}{marking}")?;
            for (category, choice) in self.choices(frame) {
                writeln!(f, "  {category:width$}  {choice}")?;
            }
        }
        Ok(())
    }
}

impl Serialize for FrameList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Frames { categories, frames, .. } = &self.frames;
        let object = |frame| {
            Map::from_iter(self.choices(frame).map(|(category, choice)| (category.into(), choice.into())))
        };
        let mut keys = json!({"strength": self.count.strength, "frame_count": frames.len().to_string(), "categories": categories});
        keys["frames"] = frames.iter().map(object).collect();
        keys["kinds"] = frames.iter().map(|frame| frame.marking.map_or("normal", Marking::name)).collect();
        keys.serialize(serializer)
    }
}
