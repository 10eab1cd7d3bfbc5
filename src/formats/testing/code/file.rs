//! The frame of a file of tests: what it says about itself, its imports, and each test's heading.

use std::collections::BTreeSet;

use super::{Identifiers, Language, Style, indented, java, one_line};

/// One test. All but `parameters` and `body` is text, not code.
#[derive(Debug, Default)]
pub(crate) struct TestCase {
    /// What the function is named after, behind `test_`.
    pub name: String,
    /// What people read: the display name, the docstring or a comment.
    pub title: String,
    /// JUnit has tags. Elsewhere they are in a comment.
    pub tags: Vec<String>,
    /// Why the test is skipped, if it is.
    pub skip: Option<String>,
    pub parameters: String,
    /// Statements and comments, not indented. An item may have several lines.
    pub body: Vec<String>,
}

/// A file of tests. In Java it is one class, which is not public, so the file may have any name.
#[derive(Debug)]
pub(crate) struct TestFile {
    language: Language,
    about: String,
    class: String,
    /// The Java package.
    pub package: Option<String>,
    /// Whether the Java class is one for the user to extend.
    pub is_abstract: bool,
    imports: BTreeSet<String>,
    items: Vec<String>,
    functions: Identifiers,
}

impl TestFile {
    /// A file that starts with the comment `about`, and whose Java class is named after `name`.
    pub fn new(language: Language, name: &str, about: &str) -> Self {
        const TAKEN: &str = "Assertions Assumptions Disabled DisplayName Tag Test ArrayList Collection Duration \
            Exception Integer List Map Object OtherChoice Override Run RuntimeException Set Steps String System \
            TreeMap TreeSet";
        let mut class = Style::Pascal.spell(name);
        if TAKEN.split(' ').any(|taken| taken == class) {
            class.push_str("Cases");
        }
        Self {
            language,
            about: about.into(),
            class,
            package: None,
            is_abstract: false,
            imports: BTreeSet::new(),
            items: Vec::new(),
            functions: Identifiers::new(language, Style::Snake),
        }
    }

    /// Adds a whole line such as `import java.util.Set;`. Repeats are dropped.
    pub fn import(&mut self, line: &str) {
        self.imports.insert(line.into());
    }

    /// Adds code that is no test: members of the Java class, or items at the top level.
    pub fn support(&mut self, code: &str) {
        self.items.push(code.trim_matches('\n').into());
    }

    /// Adds a test, under a name that no other has.
    pub fn test(&mut self, test: &TestCase) {
        let (language, parameters) = (self.language, &test.parameters);
        let name = self.functions.fresh(&format!("test {}", test.name));
        let title = if test.title.trim().is_empty() { name.clone() } else { one_line(&test.title) };
        let (mut head, mut body) = (Vec::new(), test.body.clone());
        if language == Language::Java {
            head.push("@Test".into());
            head.push(annotation("DisplayName", &title));
            head.extend(test.tags.iter().map(|tag| annotation("Tag", &junit_tag(tag))));
        } else if !test.tags.is_empty() {
            head.push(language.comment(&format!("Tags: {}", test.tags.join(", "))));
        }
        head.extend(test.skip.as_deref().map(|reason| match language {
            Language::Java => annotation("Disabled", reason),
            Language::Python => format!("@pytest.mark.skip(reason={})", language.literal(reason)),
            Language::Rust => format!("#[ignore = {}]", language.literal(reason)),
        }));
        match language {
            Language::Java => head.push(format!("void {name}({parameters}) throws Exception {{")),
            Language::Python => {
                head.push(format!("def {name}({parameters}) -> None:"));
                body.insert(0, format!("\"\"{}\"\"", language.literal(&title)));
            }
            Language::Rust => {
                head.splice(..0, [language.comment(&title)]);
                head.push(format!("#[test]\nfn {name}({parameters}) {{"));
            }
        }
        head.extend(body.iter().map(|code| indented(code)));
        if language != Language::Python {
            head.push("}".into());
        }
        self.items.push(head.join("\n"));
    }

    /// The file's text. What the frame and [`Language::assertion`] use is imported.
    pub fn finish(mut self) -> String {
        let mut body = self.items.join(self.language.pick("\n\n", "\n\n\n", "\n\n"));
        let mut parts = vec![self.language.comment(&self.about)];
        match self.language {
            Language::Java => {
                for used in ["Assertions.", "Assumptions.", "@Disabled(", "@DisplayName(", "@Tag(", "@Test"] {
                    let line =
                        format!("import org.junit.jupiter.api.{};", used.trim_matches(['@', '.', '(']));
                    if body.contains(used) {
                        self.imports.insert(line);
                    }
                }
                parts.extend(self.package.map(|package| format!("package {package};")));
                body = java::class(&self.class, self.is_abstract, &self.items);
            }
            Language::Python => {
                // A comment in the first two lines could name an encoding.
                parts.insert(0, "\"\"\"Tests that refam generated.\"\"\"".into());
                let uses_pytest = self.imports.remove("import pytest") || body.contains("@pytest.");
                parts.push(Vec::from_iter(std::mem::take(&mut self.imports)).join("\n"));
                if uses_pytest {
                    parts.push("import pytest".into());
                }
                let starts_with_block =
                    ["def ", "class ", "@", "#"].iter().any(|start| body.starts_with(start));
                body.insert_str(0, if starts_with_block { "\n" } else { "" });
            }
            Language::Rust => {}
        }
        parts.extend([Vec::from_iter(self.imports).join("\n"), body]);
        parts.retain(|part| !part.is_empty());
        parts.join("\n\n") + "\n"
    }
}

/// An annotation takes one literal, so a text that is too long for that is cut.
fn annotation(name: &str, text: &str) -> String {
    let start: String = text.chars().take(java::LONGEST_LITERAL).collect();
    format!("@{name}({})", Language::Java.literal(&start))
}

/// JUnit ignores a tag with a blank, or with an operator of its tag expressions.
fn junit_tag(tag: &str) -> String {
    one_line(tag).replace(|c: char| c.is_whitespace() || ",()&|!".contains(c), "_")
}
