"""Prints the steps that each kind of suite runs, and the seeded faults that it catches.

refam runs each suite on the real SQLite, which must pass, and the messages are recorded. The requests are
then replayed to each fault. The model allows just one reply to each input, so the first answer that differs
from SQLite's is one at which `refam run` would fail the test.
"""

import argparse
import functools
import json
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from adapter import Database, Message, answers
from faults import FAULTS

HERE = Path(__file__).resolve().parent
MODEL = str(HERE / "sqlite.fam")
LISTED = ["--products", str(HERE / "products.csv")]

# The options of `refam tests` for each kind of suite. A walk needs no suite.
SUITES = {
    "transitions": ["--cover", "transitions", *LISTED],
    "faults-in-some": [],
    "faults": LISTED,
    "complete": ["--cover", "complete", *LISTED],
}
# `stored` is suite.json: what `faults` derives, kept because a debug build takes minutes for that.
KINDS = [*SUITES, "stored", "random"]


@dataclass(frozen=True)
class Recording:
    """What refam asked, and what the real SQLite answered."""

    requests: list[Message]
    expected: list[Message]

    def steps(self) -> int:
        return sum(request["op"] != "start" for request in self.requests)

    def catches(self, faulty: type[Database]) -> bool:
        return any(got != wanted for got, wanted in zip(answers(self.requests, faulty), self.expected))


def call(command: list[str]) -> None:
    done = subprocess.run(command, check=False, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)} ended with {done.returncode}:\n{done.stdout}{done.stderr}")


def prepare(refam: str, kind: str, seed: str, folder: Path) -> list[str]:
    """Derives the suite, and returns the arguments with which `refam run` takes it."""
    if kind == "random":
        return ["--random", "1000", "--seed", seed, *LISTED]
    if kind == "stored":
        return [str(HERE / "suite.json"), *LISTED]
    suite, plan = str(folder / "suite.json"), str(folder / "plan.json")
    call([refam, "tests", MODEL, *SUITES[kind], "--seed", seed, "-o", suite])
    if kind == "faults-in-some":
        # Its tests need not apply to the listed products, so a plan chooses others.
        call([refam, "plan", MODEL, suite, "-o", plan])
        return [suite, "--plan", plan]
    return [suite, *LISTED]


def messages(log: Path) -> list[Message]:
    # A complete suite leaves over a million lines, of which few differ.
    parse = functools.cache(json.loads)
    with log.open() as lines:
        return [parse(line) for line in lines]


def record(refam: str, kind: str, seed: str) -> Recording:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        asked, answered = folder / "requests.jsonl", folder / "answers.jsonl"
        adapter = shlex.join([sys.executable, str(HERE / "adapter.py")])
        pipeline = f"tee -a {shlex.quote(str(asked))} | {adapter} | tee -a {shlex.quote(str(answered))}"
        call([refam, "run", MODEL, *prepare(refam, kind, seed, folder), "--", "sh", "-c", pipeline])
        return Recording(messages(asked), messages(answered))


def share(names: set[str], missed: set[str]) -> str:
    return f"{len(names - missed)} of {len(names)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", action="append", choices=KINDS, required=True, help="may be repeated")
    parser.add_argument("--refam", default="refam", help="the program to run")
    parser.add_argument("--seed", default="0", help="the seed of suites and walks")
    options = parser.parse_args()

    extra = {name for name, fault in FAULTS.items() if fault.extra_state}
    plain = FAULTS.keys() - extra
    print("| suite | steps run | caught, no extra state | caught, extra state |")
    print("|---|---|---|---|")
    for kind in options.kind:
        recording = record(options.refam, kind, options.seed)
        missed = {name for name, fault in FAULTS.items() if not recording.catches(fault.database)}
        cells = [kind, f"{recording.steps():,}", share(plain, missed), share(extra, missed)]
        print(f"| {' | '.join(cells)} |", flush=True)
        print(f"{kind} misses: {', '.join(sorted(missed)) or 'none'}", file=sys.stderr)


if __name__ == "__main__":
    main()
