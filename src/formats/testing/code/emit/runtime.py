from collections.abc import Callable, Iterable
from typing import NoReturn, Protocol

import pytest


class System(Protocol):
    """The product under test. It needs just the methods that the tests call."""

    def product(self) -> Iterable[str]:
        """The selected features."""

    def reset(self) -> None:
        """Returns to the initial state."""

    def offer(self, action: str) -> bool:
        """Performs a plain action if the system accepts it, and says whether it did."""

    def input(self, action: str) -> bool:
        """Gives an input. False says that it could not be given."""

    def observe(self, timeout: float) -> str | None:
        """The next output, or None if there is none within so many seconds."""

    def enabled(self) -> Iterable[str] | None:
        """The enabled actions, inputs as `coin?` and outputs as `tea!`, or None if unknown."""

    def check(self, vertex: str) -> bool:
        """Whether the system is in this vertex of a GraphWalker model."""


class OtherChoice(Exception):
    """Ends an attempt in which the system made another choice than the test needs."""


class Run:
    """Judges each step. What the model also allows is inconclusive, which is never a pass."""

    def __init__(
        self, system: System, output_timeout: float, quiescence_timeout: float, attempts: int
    ) -> None:
        self.system = system
        self.output_timeout = output_timeout
        self.quiescence_timeout = quiescence_timeout
        self.attempts = attempts
        self.may_retry = False
        self.product = set(system.product())
        self.steps: list[str] = []
        self.wanted: set[str] = set()
        self.allowed: set[str] = set()
        self.ready: list[str] = []
        self.leading: dict[int, dict[str, int]] = {}
        self.allowed_at: dict[int, set[str]] = {}
        self.may_have_moved = False

    def has(self, feature: str) -> bool:
        return feature in self.product

    def evaluate(self, tokens: list[str]) -> bool:
        """Whether a large condition holds. It is in postfix notation, with `?` before each feature."""
        stack: list[bool] = []
        for token in tokens:
            if token.startswith("?"):
                stack.append(self.has(token[1:]))
            elif token in ("true", "false"):
                stack.append(token == "true")
            elif token == "!":
                stack.append(not stack.pop())
            else:
                right, left = stack.pop(), stack.pop()
                stack.append({"&": left and right, "|": left or right, "=": left == right}[token])
        return stack.pop()

    def knows(self, features: list[str]) -> None:
        if unknown := self.product.difference(features):
            raise ValueError(f"the model has no feature {min(unknown)}")

    def requires(self, holds: bool, condition: str) -> None:
        if not holds:
            raise ValueError(f"these tests were emitted for products where {condition}")

    def applies(self, holds: bool, condition: str) -> None:
        if not holds:
            pytest.skip(f"needs {condition}")

    def attempt(self, steps: Callable[[], None]) -> None:
        """Goes through a test's steps, and again while the system's own choices leave it inconclusive."""
        for later in reversed(range(self.attempts)):
            self.may_retry = later > 0
            try:
                steps()
            except OtherChoice:
                continue
            return

    def begin(self) -> None:
        for known in (self.steps, self.wanted, self.allowed, self.leading, self.allowed_at):
            known.clear()
        self.may_have_moved = False
        self.system.reset()

    def allow(self, result: str, holds: bool) -> None:
        if holds:
            self.allowed.add(result)

    def want(self, result: str, holds: bool) -> None:
        if holds:
            self.wanted.add(result)

    def accepts(self, action: str) -> None:
        self.wanted.add("accepted")
        self.judge(f"{action} ", "accepted" if self.system.offer(action) else "refused")

    def refuses(self, action: str) -> None:
        self.wanted.add("refused")
        self.judge(f"{action} ", "accepted" if self.system.offer(action) else "refused")

    def may_miss(self, holds: bool) -> None:
        self.allow("missed", holds)

    def takes(self, action: str) -> None:
        if not self.system.input(action):
            self.retry_if("missed" in self.allowed)
            self.end(True, f"the system could not take {action}?")
        self.steps.append(f"{action}?")
        self.allowed.clear()

    def ignores(self, action: str, may_take: bool) -> None:
        self.may_have_moved |= bool(self.system.input(action)) and may_take
        self.steps.append(f"{action}? ignored")

    def says(self, response: str) -> None:
        self.wanted.add(response)
        self.responds()

    def responds(self) -> str:
        is_quiet = self.wanted | self.allowed <= {"quiescence"}
        output = self.system.observe(self.quiescence_timeout if is_quiet else self.output_timeout)
        came = "quiescence" if output is None else f"{output}!"
        self.judge("", came)
        return came

    def leads(self, point: int, target: int, output: str, holds: bool) -> None:
        if holds:
            self.leading.setdefault(point, {})[output] = target

    def allow_at(self, point: int, response: str, holds: bool) -> None:
        if holds:
            self.allowed_at.setdefault(point, set()).add(response)

    def says_in_any_order(self, outputs: list[str]) -> None:
        """Follows the outputs from point to point, in any order that `leads` has given."""
        point = 0
        for _ in outputs:
            leading = self.leading.get(point, {})
            self.wanted.update(leading)
            self.allowed.update(self.allowed_at.get(point, ()))
            point = leading[self.responds()]
        self.leading.clear()
        self.allowed_at.clear()

    def may_enable(self, action: str, holds: bool) -> None:
        if holds:
            self.ready.append(action)

    def may_rest(self, holds: bool) -> None:
        self.allow(str(sorted(self.ready)), holds)
        self.ready.clear()

    def is_ready(self, actions: list[str]) -> None:
        enabled = self.system.enabled() if hasattr(self.system, "enabled") else None
        if enabled is None:
            self.end(True, "the system cannot tell what is enabled")
        self.wanted.add(str(sorted(actions)))
        self.judge("ready for ", str(sorted(set(enabled))))

    def is_in(self, vertices: list[str]) -> None:
        if not any(self.system.check(vertex) for vertex in vertices):
            self.end(False, f"the system is not in {' or '.join(vertices)}")

    def judge(self, subject: str, came: str) -> None:
        if came not in self.wanted:
            wanted = " or ".join(sorted(self.wanted)) or "an order that the test can go on from"
            is_allowed = came in self.allowed or self.may_have_moved
            self.retry_if(is_allowed)
            self.end(is_allowed, f"came {subject}{came}, not {wanted}")
        self.steps.append(subject + came)
        self.wanted.clear()
        self.allowed.clear()

    def retry_if(self, is_choice: bool) -> None:
        if is_choice and self.may_retry:
            raise OtherChoice

    def end(self, is_allowed: bool, message: str) -> NoReturn:
        verdict = "inconclusive" if is_allowed else "failed"
        pytest.fail(f"{verdict}: {message}; after: {', '.join(['reset', *self.steps])}", pytrace=False)
