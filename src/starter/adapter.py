"""A door lock, and the adapter through which refam tests it: one JSON message on each line."""

import json
import sys


class Lock:
    """The system under test. Replace it with calls to yours."""

    def __init__(self, features: list[str]) -> None:
        keys = {"Keypad": "code", "Card": "swipe", "Remote": "buzz"}
        self.steps = {
            "locked": {action: "unlocked" for feature, action in keys.items() if feature in features},
            "unlocked": {"open": "ajar", "lock": "locked"},
            "ajar": {"close": "locked"},
        }
        self.state = "locked"

    def offer(self, action: str) -> bool:
        """Does the action if it is possible now, and says whether it was."""
        target = self.steps[self.state].get(action)
        self.state = target or self.state
        return target is not None


def main() -> None:
    features = json.loads(input())["product"]
    print(json.dumps({"protocol": 1}), flush=True)
    lock = Lock(features)
    for line in sys.stdin:
        request = json.loads(line)
        answer: dict[str, object] = {"error": f"{request['op']} is not supported"}
        if request["op"] == "reset":
            lock = Lock(features)
            answer = {"ok": True}
        elif request["op"] == "offer":
            answer = {"accepted": lock.offer(request["action"])}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
