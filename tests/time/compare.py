"""compare.py fields|spans KILN_CLI FILE: check Kiln against the perf on PATH, and print how many values agreed."""
import collections
import json
import re
import subprocess
import sys


def run(*command):
    done = subprocess.run(command, capture_output=True, check=True, text=True, errors="replace")
    return done.stdout, done.stderr


def kiln(cli, command, file):
    return json.loads(run(cli, command, file, "--format", "json")[0])


def compare_fields(cli, file):
    """Compares each number or text that perf prints as NAME=VALUE, or for a system call as NAME: 0xVALUE."""
    text, _ = run("perf", "script", "-f", "-i", file, "-G", "--ns")
    printed = collections.defaultdict(list)
    for seconds, rest in re.findall(r" (\d+\.\d{9}): +(?:\d+ +)?(\w+:\w\w\w+: .*)", text, re.M):
        printed[int(seconds.replace(".", ""))].append(rest)
    count = 0
    for sample in kiln(cli, "events", file)["samples"]:
        if not sample["fields"]:
            continue
        line = printed[sample["time"]].pop(0)
        for name, value in sample["fields"].items():
            shown = re.search(rf" {re.escape(name)}(?:=|: (?=0x))(.*?)(?=,? \w+[=:]| ==>| \[| \d+-| *$)", line)
            if not shown or name.endswith("state"):
                continue
            if isinstance(value, int) or value.startswith("0x"):
                number = value if isinstance(value, int) else int(value, 16)
                assert int(shown[1], 16 if "0x" in shown[1] else 10) == number, (line, name, value)
            else:
                assert shown[1] == value, (line, name, value)
            count += 1
    assert not any(printed.values()), "perf has more samples"
    return count


def compare_spans(cli, file):
    expected = collections.defaultdict(lambda: [0, 0.0, 0.0])
    rows = re.findall(r"^ +(\w+) +(\d+) +\d+ +([\d.]+) +[\d.]+ +[\d.]+ +([\d.]+) ", "".join(run("perf", "trace", "-s", "-i", file)), re.M)
    for name, calls, total, longest in rows:
        sums = expected[name]
        sums[:] = sums[0] + int(calls), sums[1] + float(total), max(sums[2], float(longest))
    spans = kiln(cli, "spans", file)["spans"]
    assert {span["name"] for span in spans} == set(expected), (spans, expected)
    for span in spans:
        calls, total, longest = expected[span["name"]]
        assert span["count"] == calls, (span, calls)
        # perf rounds each thread's milliseconds to three places.
        assert abs(span["period"] / 1e6 - total) < 0.001 * len(rows), (span, total)
        assert abs(span["longest"] / 1e6 - longest) < 0.001, (span, longest)
    return len(spans)


print({"fields": compare_fields, "spans": compare_spans}[sys.argv[1]](*sys.argv[2:]))
