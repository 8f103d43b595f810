#!/usr/bin/env python3
"""Measures what recording with the defaults costs. It takes about 90 seconds, and needs a quiet machine."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 5
WINDOW_SECONDS = 10


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def loses_samples(cli: Path) -> bool:
    info = json.loads(run(cli, "info", "--format", "json"))
    return any(diagnostic["kind"] == "lost-samples" for diagnostic in info["diagnostics"])


def compare(cli: Path, mode: str, baseline: list[str]) -> tuple[float, int]:
    """Returns by how many percent Kiln is slower than the baseline, and in how many runs it lost samples."""
    theirs, ours, lossy = [], [], 0
    for _ in range(ROUNDS):
        theirs.append(float(run(*baseline, "./load", mode)))
        ours.append(float(run(cli, "record", "--force", "./load", mode)))
        lossy += loses_samples(cli)
    return 100 * (statistics.median(ours) / statistics.median(theirs) - 1), lossy


def read_usage(pid: int) -> tuple[float, float]:
    """Returns the processor seconds and the peak megabytes of one process."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    status = Path(f"/proc/{pid}/status").read_text()
    kibibytes = int(status.partition("VmHWM:")[2].split()[0])
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK"), kibibytes * 1024 / 1e6


def watch(cli: Path, seconds: int) -> None:
    with subprocess.Popen([cli, "record", "--force", "./load", "endless"], stderr=subprocess.DEVNULL) as kiln:
        time.sleep(seconds / 2)
        _, halfway = read_usage(kiln.pid)
        time.sleep(seconds / 2)
        busy, megabytes = read_usage(kiln.pid)
        kiln.terminate()
    print(f"Kiln's share of a core, for one busy thread: {100 * busy / seconds:.1f}% (limit 5%)")
    print(f"Its memory: {halfway:.1f} MB after {seconds // 2} s, {megabytes:.1f} MB after {seconds} s (limit 200 MB)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cli", type=Path, required=True)
    parser.add_argument("--window", type=Path, required=True, help="the program bench-record")
    parser.add_argument("--seconds", type=int, default=30, help="for which to watch Kiln's own use")
    arguments = parser.parse_args()
    cli, window = arguments.cli.resolve(), arguments.window.resolve()

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["HOME"] = folder
        run("cc", "-O2", "-g", HERE / "bench-record-load.c", "-o", "load")
        slower, lossy = compare(cli, "compute", [])
        print(f"A computing program: {slower:+.1f}% (limit +5%); runs with lost samples: {lossy}")
        slower, lossy = compare(cli, "ping-pong", ["perf", "record", "--switch-events", "-o", "plain.data"])
        print(f"Ping-pong, against perf --switch-events: {slower:+.1f}% (limit +25%); runs with lost samples: {lossy}")
        watch(cli, arguments.seconds)
        display = HERE.parent / "ui/with-display.sh"
        lag, stall = run(display, window, str(WINDOW_SECONDS), "./load", "endless").split()[-2:]
        print(f"The live view: at most {lag} ms behind (limit 1000), longest stall {stall} ms (limit 50)")


if __name__ == "__main__":
    main()
