"""A system that follows `system.tsv`: the features, then a source, a label and a target on each line.

A reset leads to the first source, unless the state has a line with the label `reset`.
"""

from pathlib import Path

import pytest


class Table:
    def __init__(self) -> None:
        lines = Path("system.tsv").read_text(encoding="utf-8").splitlines()
        self.features = lines[0].split()
        self.rows = [line.split("\t") for line in lines[1:]]
        self.state = ""

    def product(self) -> list[str]:
        return self.features

    def reset(self) -> None:
        if not self.offer("reset"):
            self.state = self.rows[0][0]

    def enabled(self) -> list[str]:
        return [label for source, label, _ in self.rows if source == self.state]

    def offer(self, action: str) -> bool:
        targets = [row[2] for row in self.rows if row[:2] == [self.state, action]]
        self.state = targets[0] if targets else self.state
        return bool(targets)

    def input(self, action: str) -> bool:
        return self.offer(f"{action}?")

    def observe(self, timeout: float) -> str | None:
        return next((label[:-1] for label in self.enabled() if label[-1] == "!" and self.offer(label)), None)

    def check(self, vertex: str) -> bool:
        return vertex == self.state


@pytest.fixture
def system() -> Table:
    return Table()
