"""Replays a speedscope file as its viewer does, and prints each thread's folded stacks."""

import collections
import json
import sys


def main(path: str) -> None:
    with open(path, encoding="utf-8") as source:
        document = json.load(source)
    names = [frame["name"] for frame in document["shared"]["frames"]]
    for profile in document["profiles"]:
        weights: collections.Counter[str] = collections.Counter()
        stack: list[int] = []
        now = profile["startValue"]
        for event in profile["events"]:
            assert event["at"] >= now
            if event["at"] > now:
                weights[";".join(names[frame] for frame in stack)] += event["at"] - now
            now = event["at"]
            if event["type"] == "O":
                stack.append(event["frame"])
            else:
                assert stack.pop() == event["frame"]
        assert not stack and now == profile["endValue"]
        for frames, weight in sorted(weights.items()):
            print(f"{profile['name']};{frames} {weight}")


main(sys.argv[1])
