"""compare-with-perf.py KILN_CLI FILE: holds kiln-cli's counts and filters to `perf script`."""

import collections
import json
import subprocess
import sys
from typing import Any

FUNCTIONS = {"steady", "tuned", "descend", "work", "main"}
kiln, recording = sys.argv[1:]


def run(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def script(*options: str) -> str:
    return run("perf", "script", "-i", recording, "--no-inline", *options)


def report(*options: str) -> dict[str, Any]:
    return json.loads(run(kiln, "report", recording, "--no-inline", "--no-repair", "--format", "json", *options))


def compare_counts() -> None:
    expected: collections.Counter[tuple[str, str]] = collections.Counter()
    for sample in script("-F", "period,ip,sym").strip().split("\n\n"):
        period, *frames = sample.strip().splitlines()
        names = [frame.split(None, 1)[1] for frame in frames]
        for kind, counted in ("self", names[:1]), ("inclusive", names):
            for name in FUNCTIONS.intersection(counted):
                expected[name, kind + "_samples"] += 1
                expected[name, kind + "_period"] += int(period)
    assert expected["descend", "inclusive_samples"] > 0
    rows = {row["name"]: row for row in report()["functions"]}
    for name in FUNCTIONS:
        for key in "self_samples", "self_period", "inclusive_samples", "inclusive_period":
            assert rows[name][key] == expected[name, key], (name, key, expected[name, key])


def compare_filters() -> None:
    samples = [line.split() for line in script("-G", "--ns", "-F", "pid,tid,cpu,time").splitlines()]
    pid, tid = samples[len(samples) // 2][0].split("/")
    cpu = str(int(samples[0][1].strip("[]")))
    start, stop = (samples[len(samples) * third // 3][2].rstrip(":") for third in (1, 2))
    for options in (
        [],
        ["--pid", pid],
        ["--tid", tid],
        ["--cpu", cpu],
        ["--comms", "helper"],
        ["--dsos", "workload"],
        ["--dsos", "libc.so.6"],
        ["--symbols", "steady,tuned"],
        ["--time", f"{start},{stop}"],
        ["--time", f"{start},", "--tid", tid, "--symbols", "steady"],
    ):
        periods = [int(line.split()[0]) for line in script("-G", "-F", "period,ip", *options).splitlines()]
        got = report(*options)
        assert periods, options
        assert (got["total_samples"], got["total_period"]) == (len(periods), sum(periods)), options


compare_counts()
compare_filters()
