//! The system of `conftest.py`.

mod emitted;

struct Table {
    rows: Vec<Vec<&'static str>>,
    state: &'static str,
}

fn system() -> Table {
    Table { rows: include_str!("system.tsv").lines().map(|line| line.split('\t').collect()).collect(), state: "" }
}

impl emitted::System for Table {
    fn product(&self) -> Vec<String> {
        self.rows[0][0].split_whitespace().map(String::from).collect()
    }

    fn reset(&mut self) {
        if !self.offer("reset") {
            self.state = self.rows[1][0];
        }
    }

    fn enabled(&mut self) -> Option<Vec<String>> {
        Some(self.rows[1..].iter().filter(|row| row[0] == self.state).map(|row| row[1].into()).collect())
    }

    fn offer(&mut self, action: &str) -> bool {
        let step = self.rows[1..].iter().find(|row| row[..2] == [self.state, action]);
        step.inspect(|row| self.state = row[2]).is_some()
    }

    fn input(&mut self, action: &str) -> bool {
        self.offer(&format!("{action}?"))
    }

    fn observe(&mut self, _timeout: std::time::Duration) -> Option<String> {
        let output = self.enabled()?.into_iter().find(|label| label.ends_with('!'))?;
        self.offer(&output).then(|| output.trim_end_matches('!').into())
    }

    fn check(&mut self, vertex: &str) -> bool {
        vertex == self.state
    }
}
