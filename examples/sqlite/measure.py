"""Prints the steps that each kind of suite runs on the ten products, and the seeded faults that it catches.

refam runs each suite on the real SQLite, which must pass, and its requests are recorded. They are then
replayed to each fault. The model allows just one reply to each input, so the first answer that differs from
SQLite's is one at which `refam run` would fail the test.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from adapter import Database, Message, answers
from faults import FAULTS

HERE = Path(__file__).resolve().parent
MODEL = str(HERE / "sqlite.fam")
PRODUCTS = str(HERE / "products.csv")

# The options of `refam tests` for each kind of suite. A walk needs no suite.
SUITES = {
    "transitions": ["--cover", "transitions", "--products", PRODUCTS],
    "faults-somewhere": [],
    "faults": ["--products", PRODUCTS],
    "complete": ["--cover", "complete", "--products", PRODUCTS],
}
KINDS = [*SUITES, "random"]
WALK = ["--random", "1000"]


@dataclass(frozen=True)
class Recording:
    """What refam asked of one product, and what the real SQLite answered."""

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


def record(refam: str, tests: list[str], product: str, folder: Path) -> Recording:
    log = folder / "requests.jsonl"
    adapter = ["sh", "-c", 'tee "$0" | "$@"', str(log), sys.executable, str(HERE / "adapter.py")]
    call([refam, "run", MODEL, *tests, "--products", PRODUCTS, "--product", product, "--", *adapter])
    requests = [json.loads(line) for line in log.read_text().splitlines()]
    return Recording(requests, list(answers(requests, Database)))


def record_all(refam: str, kind: str, seed: int) -> list[Recording]:
    with open(PRODUCTS, newline="") as file:
        products = [row["name"] for row in csv.DictReader(file)]
    with tempfile.TemporaryDirectory() as folder:
        if kind in SUITES:
            suite = str(Path(folder, "suite.json"))
            call([refam, "tests", MODEL, *SUITES[kind], "--seed", str(seed), "-o", suite])
            tests = [suite]
        else:
            tests = [*WALK, "--seed", str(seed)]
        return [record(refam, tests, product, Path(folder)) for product in products]


def share(names: set[str], missed: set[str]) -> str:
    return f"{len(names - missed)} of {len(names)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kind", action="append", choices=KINDS, help="may be repeated (default: all)")
    parser.add_argument("--refam", default="refam", help="the program to run")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    extra = {name for name, fault in FAULTS.items() if fault.extra_state}
    plain = FAULTS.keys() - extra
    print("| suite | steps run | caught, no extra state | caught, extra state | missed, no extra state |")
    print("|---|---|---|---|---|")
    for kind in options.kind or KINDS:
        recordings = record_all(options.refam, kind, options.seed)
        steps = sum(recording.steps() for recording in recordings)
        missed = {
            name
            for name, fault in FAULTS.items()
            if not any(recording.catches(fault.database) for recording in recordings)
        }
        cells = [kind, f"{steps:,}", share(plain, missed), share(extra, missed)]
        cells.append(", ".join(sorted(missed & plain)) or "none")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
