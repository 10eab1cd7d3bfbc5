"""Runs SPIN or Storm on a `.fam` model, in the current folder, and prints what came of it as JSON.

  spin    explores the products in turn, or checks each --property on each; compiling does not count
  storm   builds the reachable states of all products as one decision diagram
  agree   fails unless both find as many states in each product as refam does

Times are CPU seconds, and `null` where the peer ran out of time or memory.
"""

import argparse
import itertools
import json
import os
import random
import re
import resource
import subprocess
import sys
from pathlib import Path

from translate import Network, Prism, Promela

MEGABYTES = 4000
STORM = """import stormpy, sys
print(stormpy.build_symbolic_model(stormpy.parse_prism_program(sys.argv[1])).nr_states, "states, stored")"""


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Runs:
    """Runs a peer, and adds up its time."""

    def __init__(self, timeout: float) -> None:
        self.timeout, self.seconds = timeout, 0.0

    def output(self, command: list[str], product: str = "") -> str:
        before, environment = cpu_seconds(), os.environ | {"PRODUCT": product}
        done = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=self.timeout, check=False
        )
        self.seconds += cpu_seconds() - before
        if re.search("MEMLIM|out of memory|table full", done.stdout + done.stderr):
            raise MemoryError
        assert "states, stored" in done.stdout and "too small" not in done.stdout, done
        return done.stdout

    def states(self, command: list[str], product: str = "") -> int:
        return int(float(self.output(command, product).split(" states, stored")[0].split()[-1]))


def build_spin(network: Network, properties: list[str]) -> None:
    Path("peer.pml").write_text("\n".join(Promela(network).lines(properties)) + "\n")
    flags = ["-DNOREDUCE", f"-DMEMLIM={MEGABYTES}"] + ([] if properties else ["-DSAFETY", "-DBFS"])
    for command in (["spin", "-a", "peer.pml"], ["gcc", "-O2", "-w", *flags, "-o", "pan", "pan.c"]):
        built = subprocess.run(command, capture_output=True, text=True, check=False)
        assert built.returncode == 0, built.stdout + built.stderr


def products(network: Network, sample: int | None) -> list[str]:
    """All products, or a random sample of this many."""
    assert not network.constraints, "SPIN is run only on features without constraints"
    count = len(network.features)
    if sample is None:
        return ["".join(bits) for bits in itertools.product("01", repeat=count)]
    dice = random.Random(1)
    return ["".join(dice.choices("01", k=count)) for _ in range(sample)]


def spin(network: Network, runs: Runs, chosen: list[str], properties: list[str]) -> dict[str, object]:
    build_spin(network, properties)
    if not properties:
        return {"states": sum(runs.states(["./pan", "-E", "-w22"], product) for product in chosen)}
    # The default table takes longer to clear than a small model takes to check.
    commands = [["./pan", "-a", "-n", "-w16", "-m20000", "-N", f"p{at}"] for at in range(len(properties))]
    return {"failing": [sum("errors: 0" not in runs.output(own, it) for it in chosen) for own in commands]}


def storm(network: Network, runs: Runs) -> int:
    """The number of pairs of a product and a state that it reaches."""
    Path("peer.prism").write_text("\n".join(Prism(network).lines()) + "\n")
    return runs.states([sys.executable, "-c", STORM, "peer.prism"])


def agree(network: Network, runs: Runs, refam: str, path: str) -> int:
    build_spin(network, [])
    total = 0
    for product in products(network, None):
        where = " & ".join(
            "!" * (bit == "0") + name for name, bit in zip(network.features, product, strict=True)
        )
        command = [refam, "inspect", path, "--json", "--where", where]
        own = int(
            json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["reachable_count"]
        )
        assert own == runs.states(["./pan", "-E", "-w16"], product), where
        total += own
    assert total == storm(network, runs)
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=["spin", "storm", "agree"])
    parser.add_argument("refam")
    parser.add_argument("model")
    parser.add_argument("--property", action="append", default=[])
    parser.add_argument("--sample", type=int, help=products.__doc__)
    parser.add_argument("--timeout", type=float, default=60, help="seconds for each run")
    given = parser.parse_args()
    network, runs = Network(given.refam, given.model), Runs(given.timeout)
    answer: dict[str, object] = {"seconds": None, "timeout": given.timeout}
    try:
        if given.job == "spin":
            chosen = products(network, given.sample)
            answer |= {"products": len(chosen), "of": float(2 ** len(network.features))}
            answer |= spin(network, runs, chosen, given.property)
        elif given.job == "storm":
            answer["states"] = storm(network, runs)
        else:
            answer["states"] = agree(network, runs, given.refam, given.model)
        answer["seconds"] = runs.seconds
    except (subprocess.TimeoutExpired, MemoryError):
        pass
    print(json.dumps(answer))


if __name__ == "__main__":
    main()
