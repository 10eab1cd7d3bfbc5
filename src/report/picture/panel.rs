//! Rectangles of SVG, and ways to put them together.

use super::text::{BASELINE, LINE, width, wrap};
use crate::formats::syntax::xml::legible;

/// The look of every picture. Its rules apply only inside one. A page may set its colours, which are variables.
pub(in crate::report) const STYLE: &str = include_str!("picture.css");
const MARGIN: f64 = 16.0;
/// In a page, a picture shrinks to fit, but not below this.
const LEAST_SCALE: f64 = 0.7;

/// Markup that lies between the origin and its width and height.
#[derive(Clone, Debug, Default)]
pub(in crate::report) struct Panel {
    pub width: f64,
    pub height: f64,
    pub markup: String,
}

/// A panel, and what it leaves out.
pub(super) struct Drawing {
    pub panel: Panel,
    pub note: String,
}

/// The start of a group: how it looks, what it says under the pointer, and what a page's script reads.
#[derive(Clone, Debug, Default)]
pub(in crate::report) struct Group {
    pub class: String,
    pub title: String,
    pub data: Vec<(&'static str, Vec<usize>)>,
}

impl Group {
    pub fn new(class: impl Into<String>, title: impl Into<String>) -> Self {
        Self { class: class.into(), title: title.into(), data: Vec::new() }
    }

    pub fn with(mut self, key: &'static str, numbers: impl IntoIterator<Item = usize>) -> Self {
        self.data.push((key, numbers.into_iter().collect()));
        self
    }

    /// The numbers under `key`, as an attribute has them, unless there are none.
    pub fn numbers(&self, key: &str) -> Option<String> {
        let (_, numbers) = self.data.iter().find(|(own, numbers)| *own == key && !numbers.is_empty())?;
        Some(Vec::from_iter(numbers.iter().map(usize::to_string)).join(" "))
    }

    pub fn around(&self, content: &str) -> String {
        let data =
            self.data.iter().filter_map(|(key, _)| Some(format!(" data-{key}=\"{}\"", self.numbers(key)?)));
        let title = match &*self.title {
            "" => String::new(),
            title => format!("<title>{}</title>", legible(title)),
        };
        format!("<g class=\"{}\"{}>{title}{content}</g>\n", self.class, String::from_iter(data))
    }
}

/// [`STYLE`] with the default of each variable in its place, since many programs that show SVG know no variables.
fn light_style() -> String {
    let mut pieces = STYLE.split("var(");
    let mut style = format!(":root {{ color-scheme: only light; }}\n{}", pieces.next().unwrap_or_default());
    for piece in pieces {
        style += &piece.split_once(", ").map_or(piece, |(_, rest)| rest).replacen(')', "", 1);
    }
    style
}

/// One line of text whose middle is at the height `y`.
pub(super) fn text(class: &str, x: f64, y: f64, content: &str) -> String {
    format!("<text class=\"{class}\" x=\"{x:.1}\" y=\"{:.1}\">{}</text>", y + BASELINE, legible(content))
}

pub(super) fn rect(class: &str, [x, y, width, height]: [f64; 4], radius: f64) -> String {
    format!(
        "<rect class=\"{class}\" x=\"{x:.1}\" y=\"{y:.1}\" width=\"{width:.1}\" height=\"{height:.1}\" rx=\"{radius}\"/>"
    )
}

impl Panel {
    /// Paragraphs that are wrapped to `room`.
    pub(super) fn words(class: &str, content: &str, room: f64) -> Self {
        const MOST_LINES: usize = 12;
        let scale = match class {
            "title" => 1.36,
            "heading" => 1.16,
            _ => 1.0,
        };
        let lines: Vec<_> = content.lines().flat_map(|line| wrap(line, room / scale, MOST_LINES)).collect();
        let pitch = LINE * scale + 1.0;
        let placed =
            lines.iter().enumerate().map(|(at, line)| text(class, 0.0, (at as f64 + 0.5) * pitch, line));
        Self {
            width: lines.iter().map(|line| width(line) * scale).fold(0.0, f64::max),
            height: lines.len() as f64 * pitch,
            markup: placed.collect(),
        }
    }

    /// Text whose columns are aligned by blanks, in a font of fixed width.
    pub(super) fn table(content: &str) -> Self {
        const MOST_CHARACTERS: usize = 170;
        const CHARACTER: f64 = 7.3;
        let mut table = Self::default();
        for line in content.lines() {
            let mut shown = String::from_iter(line.chars().take(MOST_CHARACTERS));
            shown.extend((shown.len() < line.len()).then_some('…'));
            let y = table.height + LINE / 2.0 + BASELINE;
            table.markup += &format!(
                "<text class=\"fixed\" y=\"{y:.1}\" xml:space=\"preserve\">{}</text>\n",
                legible(&shown)
            );
            table.width = table.width.max(shown.chars().count() as f64 * CHARACTER);
            table.height += LINE;
        }
        table
    }

    /// Its markup, moved by `x` and `y`.
    pub(super) fn at(&self, x: f64, y: f64) -> String {
        format!("<g transform=\"translate({x:.1} {y:.1})\">\n{}</g>\n", self.markup)
    }

    /// The same with a border around it, as one `group`.
    pub(super) fn framed(self, group: &Group) -> Self {
        let (width, height) = (self.width + 2.0 * MARGIN, self.height + 2.0 * MARGIN);
        let markup = rect("frame", [0.0, 0.0, width, height], 10.0) + &self.at(MARGIN, MARGIN);
        Self { width, height, markup: group.around(&markup) }
    }

    fn put(&mut self, x: f64, y: f64, part: Self) {
        self.markup += &part.at(x, y);
        (self.width, self.height) = (self.width.max(x + part.width), self.height.max(y + part.height));
    }

    pub(super) fn column(parts: impl IntoIterator<Item = Self>, gap: f64) -> Self {
        parts.into_iter().filter(|part| part.height > 0.0).fold(Self::default(), |mut whole, part| {
            whole.put(0.0, if whole.height > 0.0 { whole.height + gap } else { 0.0 }, part);
            whole
        })
    }

    pub(super) fn row(parts: impl IntoIterator<Item = Self>, gap: f64) -> Self {
        parts.into_iter().fold(Self::default(), |mut whole, part| {
            whole.put(if whole.width > 0.0 { whole.width + gap } else { 0.0 }, 0.0, part);
            whole
        })
    }

    /// The `parts` in their order, in up to `count` columns of about the same height.
    pub(super) fn columns(parts: Vec<Self>, count: f64, gap: f64) -> Vec<Self> {
        let height = parts.iter().map(|part| part.height + gap).sum::<f64>() / count;
        let mut columns = Vec::<Self>::new();
        for part in parts {
            match columns.last_mut().filter(|column| column.height < height) {
                Some(column) => column.put(0.0, column.height + gap, part),
                None => columns.push(part),
            }
        }
        columns
    }

    /// Rows that are no wider than `room`, unless one part is.
    pub(super) fn flow(parts: Vec<Self>, room: f64, gap: f64) -> Self {
        let mut rows = vec![Self::default()];
        for part in parts {
            match rows.last_mut().filter(|row| row.width + gap + part.width <= room) {
                Some(row) => row.put(if row.width > 0.0 { row.width + gap } else { 0.0 }, 0.0, part),
                None => rows.push(part),
            }
        }
        Self::column(rows, gap)
    }

    /// An SVG file.
    pub(super) fn document(&self, label: &str) -> String {
        let head = format!("<title>{}</title>\n<style>\n{}</style>\n", legible(label), light_style());
        self.element("xmlns=\"http://www.w3.org/2000/svg\"", &head, MARGIN) + "\n"
    }

    /// An element for a page that has [`STYLE`].
    pub fn inline(&self, label: &str) -> String {
        let least = self.width * LEAST_SCALE;
        self.element(&format!("aria-label=\"{}\" style=\"min-width:{least:.0}px\"", legible(label)), "", 4.0)
    }

    fn element(&self, attributes: &str, head: &str, margin: f64) -> String {
        // A browser that darkens a page by itself leaves shapes as they are, so they need their own background.
        let paper = "<rect class=\"paper\" width=\"100%\" height=\"100%\"/>";
        let [width, height] = [self.width, self.height].map(|length| (length + 2.0 * margin).ceil());
        format!(
            "<svg {attributes} class=\"refam\" role=\"img\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\">\n{head}{paper}\n<g transform=\"translate({margin} {margin})\">\n{}</g>\n</svg>",
            self.markup
        )
    }
}
