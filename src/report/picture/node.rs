//! The boxes of a graph: states, pseudostates, and states that hold others.

use graphlay::{Point, Size};

use super::panel::{Group, rect, text};
use super::text::{LINE, width};
use crate::model::schematic::Shape;

/// The room between a state and those that it holds. Its name stands there.
pub(super) const PADDING: f64 = 22.0;

#[derive(Default)]
pub(super) struct Node {
    pub group: Group,
    pub shape: Shape,
    /// Its name, line by line.
    pub lines: Vec<String>,
    /// Further lines, in small print.
    pub remarks: Vec<String>,
    /// The position of the node that holds it.
    pub parent: Option<usize>,
}

impl Node {
    /// Of a node that holds others, this is the least size.
    pub fn size(&self) -> Size {
        let widest = self.lines.iter().chain(&self.remarks).map(|line| width(line)).fold(24.0, f64::max);
        let height = (self.lines.len() + self.remarks.len()) as f64 * LINE;
        match self.shape {
            Shape::State | Shape::FinalState | Shape::Region => Size::new(widest + 28.0, height + 15.0),
            Shape::Note => Size::new(widest, height),
            Shape::Dot | Shape::Implied => Size::new(12.0, 12.0),
            Shape::End | Shape::Choice | Shape::Sign(_) => Size::new(24.0, 24.0),
            Shape::Bar => Size::new(72.0, 7.0),
        }
    }

    pub fn is_box(&self) -> bool {
        matches!(self.shape, Shape::State | Shape::FinalState | Shape::Bar)
    }

    /// Whether it is of a kind at which no arrow ends.
    pub fn is_loose(&self) -> bool {
        matches!(self.shape, Shape::Region | Shape::Note)
    }

    /// Round nodes have their arrows aimed at the centre.
    pub fn outline(&self) -> graphlay::Shape {
        match self.shape {
            Shape::End | Shape::Choice | Shape::Sign(_) => graphlay::Shape::Ellipse,
            _ => graphlay::Shape::default(),
        }
    }

    pub fn markup(&self, Point { x, y }: Point, size: Size, holds_others: bool) -> String {
        let (left, top) = (x - size.width / 2.0, y - size.height / 2.0);
        let border = |class, radius| rect(class, [left, top, size.width, size.height], radius);
        let circle =
            |class, radius| format!("<circle class=\"{class}\" cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"{radius}\"/>");
        let ring = || rect("ring", [left + 3.0, top + 3.0, size.width - 6.0, size.height - 6.0], 7.0);
        let words = || {
            let names = self.lines.iter().map(|line| ("name", line));
            let lines = names.chain(self.remarks.iter().map(|line| ("remark", line)));
            let first = y - (lines.clone().count() as f64 - 1.0) * LINE / 2.0;
            String::from_iter(
                lines.enumerate().map(|(at, (class, line))| text(class, x, first + at as f64 * LINE, line)),
            )
        };
        self.group.around(&match self.shape {
            Shape::Region => border("region", 4.0),
            _ if holds_others => {
                border("box composite", 12.0)
                    + &text("name outer", left + 10.0, top + 13.0, &self.lines.join(" "))
            }
            Shape::State => border("box", 10.0) + &words(),
            Shape::FinalState => border("box", 10.0) + &ring() + &words(),
            Shape::Note => words(),
            Shape::Dot | Shape::Implied => border("box solid", 6.0),
            Shape::Bar => border("box solid", 2.0),
            Shape::End => circle("box", 12) + &circle("solid", 7),
            Shape::Sign(sign) => circle("box", 12) + &text("name", x, y, sign),
            Shape::Choice => format!("<path class=\"box\" d=\"M{x:.1} {top:.1}l12 12l-12 12l-12 -12Z\"/>"),
        })
    }
}
