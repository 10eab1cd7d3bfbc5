//! Compiled tests as calls to a small runtime, which is the same in each language and part of the file.

use super::{Emitter, needs, title};
use crate::features::Expr;
use crate::formats::testing::code::{Language, Style, TestCase, TestFile, indented};
use crate::suite::compile::{CompiledTest, Operation, Statement};

/// A condition with more operands and operators than this is written as data, for the runtime to
/// evaluate. Python allows 200 nested parentheses, and `javac` overflows its stack on a long `&&`.
const LARGEST_CONDITION: usize = 150;

impl Emitter<'_> {
    pub(super) fn program(&self, language: Language, tests: &[CompiledTest]) -> String {
        let usage = language.pick(
            "Extend this class, and override the methods that drive your system.",
            "In conftest.py, define a fixture `system` that gives a `System`.",
            "Declare this file as a module, beside a `fn system()` that returns a `System`.",
        );
        let about = format!("{}\n{usage}", self.about());
        let mut file = TestFile::new(language, &self.name, &about);
        (file.is_abstract, file.package) = (true, self.package.clone());
        let runtime = language.pick(
            include_str!("runtime.java.in"),
            include_str!("runtime.py"),
            include_str!("runtime.rs.in"),
        );
        let is_import = |line: &&str| ["import ", "from ", "use "].iter().any(|word| line.starts_with(word));
        let (imports, code): (Vec<_>, Vec<_>) = runtime.lines().partition(is_import);
        for line in imports {
            file.import(line);
        }
        file.support(&code.join("\n"));
        file.support(&self.start(language, tests));
        for compiled in tests {
            file.test(&TestCase {
                name: compiled.test.function(),
                title: title(compiled.test),
                tags: [&*compiled.test.tags, &compiled.test.requirements].concat(),
                skip: self.reason_to_skip(compiled),
                parameters: language.pick("", "run: Run", "").into(),
                body: body(language, compiled),
            });
        }
        file.finish()
    }

    /// The function that connects to the system, and confirms that the tests are for its product.
    fn start(&self, language: Language, tests: &[CompiledTest]) -> String {
        let [output, quiescence] =
            [self.timeouts.output, self.timeouts.quiescence].map(|wait| wait.as_secs_f64());
        let attempts = self.attempts;
        let mut lines = vec![language.statement(&format!(
            "{}{output:?}, {quiescence:?}, {attempts})",
            language.pick(
                "Run run = new Run(",
                "run = Run(system, ",
                "let run = Run::new(Box::new(super::system()), "
            )
        ))];
        let features: Vec<_> = self.model.features().names().collect();
        let mut checks = vec![call(language, "knows", &[language.strings(&features)])];
        for required in self.required_of_product(tests) {
            checks.push(call(language, "requires", &condition_and_text(language, required, required)));
        }
        lines.extend(language.within_one_function(checks));
        lines.push(language.pick("return run;", "return run", "run").into());
        let head = language.pick(
            "private Run start() throws Exception {",
            "@pytest.fixture\ndef run(system: System) -> Run:",
            "#[allow(dead_code)]\nfn start() -> Run {",
        );
        format!("{head}\n{}{}", indented(&lines.join("\n")), language.pick("\n}", "", "\n}"))
    }
}

fn body(language: Language, compiled: &CompiledTest) -> Vec<String> {
    let mut body = Vec::new();
    // In Python, a fixture makes the `run`.
    if let Some(start) = language.pick(Some("Run run = start();"), None, Some("let mut run = start();")) {
        body.push(start.into());
    }
    if compiled.when != Expr::True {
        let mut arguments = condition_and_text(language, &compiled.when, &needs(compiled));
        body.push(match language {
            Language::Rust => {
                arguments.push(language.literal(&compiled.test.id));
                format!("if !run.applies({}) {{\n    return;\n}}", arguments.join(", "))
            }
            _ => call(language, "applies", &arguments),
        });
    }
    let mut steps = vec![call(language, "begin", &[])];
    steps.extend(
        language.within_one_function(compiled.statements.iter().map(|it| step(language, it)).collect()),
    );
    if compiled.leaves_choice() {
        let head = language.pick("run.attempt(() -> {", "def steps() -> None:", "run.attempt(|run| {");
        let tail = language.pick("});", "run.attempt(steps)", "});");
        steps = vec![head.into(), indented(&steps.join("\n")), tail.into()];
    }
    body.extend(steps);
    body
}

fn step(language: Language, Statement { operation, points, names, when }: &Statement) -> String {
    let mut arguments = Vec::from_iter(points.iter().map(ToString::to_string));
    match operation {
        Operation::IsReady | Operation::IsIn | Operation::SaysInAnyOrder => {
            arguments.push(language.strings(&Vec::from_iter(names.iter().map(String::as_str))));
        }
        _ => arguments.extend(names.iter().map(|name| language.literal(name))),
    }
    if let Some(when) = when {
        arguments.push(condition(language, when));
    }
    let name = format!("{operation:?}");
    let method = match language {
        Language::Java => name[..1].to_lowercase() + &name[1..],
        _ => Style::Snake.spell(&name),
    };
    call(language, &method, &arguments)
}

fn call(language: Language, method: &str, arguments: &[String]) -> String {
    language.statement(&format!("run.{method}({})", arguments.join(", ")))
}

/// A condition as code, and as text for a message.
fn condition_and_text(language: Language, code: &Expr, text: &Expr) -> Vec<String> {
    vec![condition(language, code), language.literal(&text.to_string())]
}

fn condition(language: Language, condition: &Expr) -> String {
    let mut tokens = Vec::new();
    postfix(condition, &mut tokens);
    if tokens.len() <= LARGEST_CONDITION {
        return language.condition(condition, "run.has");
    }
    format!("run.evaluate({})", language.strings(&Vec::from_iter(tokens.iter().map(String::as_str))))
}

/// Appends `condition` in the postfix notation of the runtime's `evaluate`. A feature is `?` and its name.
fn postfix(condition: &Expr, tokens: &mut Vec<String>) {
    match condition {
        Expr::True => tokens.push("true".into()),
        Expr::False => tokens.push("false".into()),
        Expr::Feature(name) => tokens.push(format!("?{name}")),
        Expr::Not(operand) => {
            postfix(operand, tokens);
            tokens.push("!".into());
        }
        Expr::And(operands) | Expr::Or(operands) => {
            let (neutral, sign) =
                if matches!(condition, Expr::And(_)) { ("true", "&") } else { ("false", "|") };
            tokens.push(neutral.into());
            for operand in operands {
                postfix(operand, tokens);
                tokens.push(sign.into());
            }
        }
        Expr::Implies(left, right) => {
            postfix(left, tokens);
            tokens.push("!".into());
            postfix(right, tokens);
            tokens.push("|".into());
        }
        Expr::Iff(left, right) => {
            postfix(left, tokens);
            postfix(right, tokens);
            tokens.push("=".into());
        }
    }
}
