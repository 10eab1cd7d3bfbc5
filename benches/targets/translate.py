"""Writes a network of components as Promela and as PRISM, with the same states and steps.

The network is taken from the data of `refam report`, whose types are in `src/report/page/script`. This knows as
much of `.fam` as the benchmarks need: scalar variables that are never negative, and no arithmetic but + and -.
`peers.py agree` holds the results to refam's counts of states.
"""

import itertools
import json
import math
import re
import subprocess
from collections.abc import Iterable, Iterator
from typing import Any

Json = Any

COMPARISONS = {"Equal": "==", "NotEqual": "!=", "Less": "<", "AtMost": "<=", "Greater": ">", "AtLeast": ">="}
SUMS = {"Add": "+", "Subtract": "-"}
TEMPORAL = {"always": "[]", "eventually": "<>", "until": "U", "=>": "->", "&": "&&", "|": "||"}
# A shared action is written out for each way in which its listeners can take it, up to this many.
MOST_WAYS = 64


class Network:
    """A model's rules. Its slots are its variables, and then the local states of its components."""

    def __init__(self, refam: str, path: str) -> None:
        command = [refam, "report", path, "--max-states=1000"]
        page = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        data = json.loads(page.split('type="application/json">')[1].split("</script>")[0])
        network = data["model"]["network"]
        self.features: list[str] = [feature["name"] for feature in data["family"]["features"]]
        self.constraints: list[str] = [rule["text"] for rule in data["family"]["rules"]]
        self.guards: list[str] = data["model"]["guards"]
        self.symbols: list[str] = network["symbols"]
        self.variables: list[Json] = network["variables"]
        self.components: list[Json] = network["components"]
        self.channels: list[Json] = network["channels"]
        self.rules: list[Json] = network["rules"]

    def local(self, component: int) -> int:
        return len(self.variables) + component

    def slots(self) -> Iterator[tuple[int, int, int]]:
        """The least, the greatest and the first value of each slot."""
        for variable in self.variables:
            domain = variable["domain"]
            values = domain.get("members") or [int(domain.get("low", 0)), int(domain.get("high", 1))]
            yield min(values), max(values), int(variable["initial"])
        for component in self.components:
            yield 0, len(component["locals"]) - 1, component["initial"]

    def is_alone(self, rule: Json) -> bool:
        listeners = self.channels[rule["channel"]]["listeners"]
        return rule["kind"] == "tau" or all(it == rule["component"] for it in listeners)

    def shared(self) -> Iterator[tuple[Json | None, Json, dict[int, list[Json]]]]:
        """Each shared action: its sender if it has one, its arguments, and the rules of each listener."""
        for at, channel in enumerate(self.channels):
            rules = [rule for rule in self.rules if rule["channel"] == at]
            if all(map(self.is_alone, rules)):
                continue
            listening = [rule for rule in rules if rule["kind"] != "!"]
            starts: list[tuple[Json | None, Json]] = [
                (it, arguments(it)) for it in rules if it["kind"] == "!" and not self.is_alone(it)
            ]
            if channel["isOpen"]:
                starts = [(None, list(it)) for it in sorted({tuple(arguments(it)) for it in listening})]
            for sender, values in starts:
                others = [it for it in channel["listeners"] if not sender or it != sender["component"]]
                yield sender, values, {it: [r for r in listening if r["component"] == it] for it in others}

    def alone(self) -> list[Json]:
        is_open = [channel["isOpen"] for channel in self.channels]
        return [
            it for it in self.rules if self.is_alone(it) and (it["kind"] == "!" or is_open[it["channel"]])
        ]


def arguments(rule: Json) -> list[Json]:
    return [term for term, _ in rule["arguments"]]


class Language:
    """Expressions, which the two languages write nearly alike."""

    AND, OR, EQUAL, CHOICE = "&", "|", "=", "?"

    def __init__(self, network: Network) -> None:
        self.network = network
        # What earlier updates of a rule have made of each slot.
        self.assigned: dict[int, str] = {}

    def feature(self, at: int) -> str:
        return f"f{at}"

    def all(self, parts: Iterable[str]) -> str:
        return (
            "(" + (f" {self.AND} ".join(it for it in parts if it not in ("true", "(true)")) or "true") + ")"
        )

    def any(self, parts: Iterable[str]) -> str:
        return "(" + (f" {self.OR} ".join(parts) or "false") + ")"

    def condition(self, text: str) -> str:
        words = {"&": self.AND, "|": self.OR, "true": "true", "false": "false"}
        words |= {name: self.feature(at) for at, name in enumerate(self.network.features)}
        return "(" + re.sub(r"\w+|[&|]", lambda word: words[word[0]], text) + ")"

    def guard(self, at: int) -> str:
        return self.condition(self.network.guards[at])

    def presence(self, component: int) -> str:
        return self.guard(self.network.components[component]["presence"])

    def number(self, term: Json) -> str:
        match term:
            case str():
                return term
            case int():
                return self.assigned.get(term, f"v{term}")
            case ["Choice", test, yes, no]:
                return f"({self.truth(test)} {self.CHOICE} {self.number(yes)} : {self.number(no)})"
            case [operator, left, right] if operator in SUMS:
                return f"({self.number(left)} {SUMS[operator]} {self.number(right)})"
        assert term[0] == "Guard" or term[0] in COMPARISONS, f"{term[0]} cannot be translated"
        return f"({self.truth(term)} {self.CHOICE} 1 : 0)"

    def truth(self, term: Json) -> str:
        match term:
            case str():
                return "false" if term == "0" else "true"
            case ["Guard", at]:
                return self.guard(at)
            case ["Choice", test, "0", "1"]:
                return f"(!{self.truth(test)})"
            case ["Choice", test, yes, "0"]:
                return self.all(map(self.truth, [test, yes]))
            case ["Choice", test, "1", no]:
                return self.any(map(self.truth, [test, no]))
            case [operator, left, right] if operator in COMPARISONS:
                sign = COMPARISONS[operator].replace("==", self.EQUAL)
                return f"({self.number(left)} {sign} {self.number(right)})"
        return f"({self.number(term)} != 0)"

    def enabled(self, rule: Json, values: Iterable[Json] = ()) -> str:
        """Whether `rule` can be taken, with these `values` as its arguments."""
        at_source = ["Equal", self.network.local(rule["component"]), str(rule["source"])]
        same = (["Equal", own, value] for own, value in zip(arguments(rule), values, strict=False))
        there = [self.presence(rule["component"]), self.guard(rule["guard"])]
        return self.all([self.truth(at_source), *there, *map(self.truth, [rule["condition"], *same])])

    def updates(self, rule: Json) -> list[tuple[int, Json]]:
        assert all(update["width"] == 1 for update in rule["updates"]), "an array cannot be translated"
        own = [(it["start"] + int(it["offset"]), it["value"]) for it in rule["updates"]]
        return [*own, (self.network.local(rule["component"]), str(rule["target"]))]


class Promela(Language):
    """One process with an atomic step for each transition. `$PRODUCT` has a 0 or a 1 for each feature."""

    AND, OR, EQUAL, CHOICE = "&&", "||", "==", "->"

    def feature(self, at: int) -> str:
        return f"(c_expr {{ product[{at}] == '1' }})"

    def effect(self, rule: Json) -> str:
        return "; ".join(f"v{slot} = {self.number(value)}" for slot, value in self.updates(rule))

    def steps(self) -> Iterator[tuple[str, str]]:
        yield from ((self.enabled(rule), self.effect(rule)) for rule in self.network.alone())
        for sender, values, listeners in self.network.shared():
            first = (
                (self.enabled(sender), self.effect(sender))
                if sender
                else (self.any(map(self.presence, listeners)), "skip")
            )
            ways = []
            for component, rules in listeners.items():
                absent = [(f"!{self.presence(component)}", "skip")] * (self.presence(component) != "(true)")
                ways.append([(self.enabled(rule, values), self.effect(rule)) for rule in rules] + absent)
            if math.prod(map(len, ways)) > MOST_WAYS:
                # Right only if no listener has a choice, or reads what another writes.
                ways = [[self.one_of(own)] for own in ways]
            for parts in itertools.product([first], *ways):
                yield self.all(test for test, _ in parts), "; ".join(effect for _, effect in parts)

    def one_of(self, ways: list[tuple[str, str]]) -> tuple[str, str]:
        branches = " ".join(f":: {test} -> {effect}" for test, effect in ways)
        return self.any(test for test, _ in ways), f"if {branches} fi"

    def formula(self, text: str) -> str:
        """A property over variables, which must have parentheses around each operator's operands."""
        # SPIN takes many minutes to translate three premises of fairness, and a moment for this equivalent.
        if fair := re.fullmatch(r"\((\(always \(eventually .*)\) => !\(eventually \(always (.*)\)\)", text):
            text = f"!(eventually (always ({fair[2]} & {fair[1].replace('always ', '')})))"
        words = TEMPORAL | {name: str(at) for at, name in enumerate(self.network.symbols)}
        words |= {variable["name"]: f"v{at}" for at, variable in enumerate(self.network.variables)}
        return re.sub(r"\w+|=>|[&|]", lambda word: words[word[0]], text)

    def lines(self, properties: list[str]) -> Iterator[str]:
        yield "c_decl { char *product; }"
        yield 'c_code { __attribute__((constructor)) void read_product(void) { product = getenv("PRODUCT"); } }'
        for at, (_, high, first) in enumerate(self.network.slots()):
            yield f"unsigned v{at} : {max(high.bit_length(), 1)} = {first};"
        yield "active proctype system() { do"
        yield from (f":: d_step {{ {test} -> {effect} }}" for test, effect in self.steps())
        yield "od }"
        yield from (f"ltl p{at} {{ {self.formula(text)} }}" for at, text in enumerate(properties))


class Prism(Language):
    """A module for each component. The features are variables that start with any valid product."""

    def command(self, action: str, rule: Json) -> str:
        test = self.enabled(rule)
        for slot, value in self.updates(rule):
            self.assigned[slot] = self.number(value)
        assigned, self.assigned = self.assigned, {}
        return f"[{action}] {test} -> " + " & ".join(f"(v{at}' = {it})" for at, it in assigned.items()) + ";"

    def lines(self) -> Iterator[str]:
        network = self.network
        slots, family = list(network.slots()), [f"f{at} : bool;" for at in range(len(network.features))]
        owners = {slot: rule["component"] for rule in network.rules for slot, _ in self.updates(rule)}
        modules: list[list[str]] = [[] for _ in network.components]
        for at, (low, high, _) in enumerate(slots):
            (modules[owners[at]] if at in owners else family).append(f"v{at} : [{low}..{high}];")
        for rule in network.alone():
            modules[rule["component"]].append(self.command("", rule))
        for at, (sender, values, listeners) in enumerate(network.shared()):
            assert not sender, "a sender with listeners cannot be translated"
            family.append(f"[a{at}] {self.any(map(self.presence, listeners))} -> true;")
            for component, rules in listeners.items():
                modules[component] += [self.command(f"a{at}", it) for it in rules if arguments(it) == values]
                modules[component].append(f"[a{at}] !{self.presence(component)} -> true;")
        yield "mdp"
        for at, module in enumerate([family, *modules]):
            yield from [f"module m{at}", *module, "endmodule"]
        # Storm has no `<=>`, and its `=` binds more tightly. Doubled parentheses make up for that.
        doubled = (re.sub(r"[()]", r"\g<0>\g<0>", self.condition(text)) for text in network.constraints)
        valid = (text.replace("<=>", ") = (") for text in doubled)
        start = (f"v{at} = {first}" for at, (_, _, first) in enumerate(slots))
        yield f"init {self.all([*start, *valid])} endinit"
