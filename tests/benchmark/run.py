#!/usr/bin/env python3
"""Times every kiln-cli command and every action of the window, beside the peers that are on PATH."""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.dont_write_bytecode = True
import inputs  # noqa: E402

Command = list[str | Path]
WITH_DISPLAY = Path(__file__).resolve().parent.parent / "ui" / "with-display.sh"


def measure(command: Command, scratch: str) -> tuple[float, float]:
    """Seconds and peak MB of one run, with an empty cache folder. NaN if it fails."""
    env = dict(os.environ, DEBUGINFOD_URLS="", XDG_CACHE_HOME=tempfile.mkdtemp(dir=scratch))
    start = time.perf_counter()
    child = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    return float("nan") if status else time.perf_counter() - start, usage.ru_maxrss / 1024


def ask(cli: Path, *arguments: str | Path) -> dict:
    return json.loads(subprocess.run([cli, *arguments, "--format", "json"], capture_output=True, check=True).stdout)


def find_hottest(cli: Path, file: Path) -> str | None:
    """The function with the most self cost that can be annotated."""
    functions = sorted(ask(cli, "report", file)["functions"], key=lambda row: -row["self_period"])
    for row in functions[:20]:
        name = f"{row['name']}@{row['binary']}"
        if subprocess.run([cli, "annotate", file, name], capture_output=True).returncode == 0:
            return name
    return None


def list_commands(cli: Path, file: Path, scratch: str, peers: bool) -> dict[str, Command]:
    function = find_hottest(cli, file)
    has_branches = any(event["branch_entries"] for event in ask(cli, "info", file)["events"])
    ours: list[Command] = [["report"], ["info"], ["tree"], ["tree", "--inverted"], ["explain"]]
    ours += [["export", "--format", name] for name in ("folded", "svg", "png", "pdf", "pprof", "speedscope")]
    if has_branches:
        ours += [["branches"], ["branches", "--branch-history"], ["trace", "--sample", "9"]]
    commands = {" ".join(map(str, words)): [cli, *words, "-i", file] for words in ours}
    for name in ("callers", "annotate") if function else ():
        commands[name] = [cli, name, file, function]
    commands["diff (two loads)"] = [cli, "diff", file, file]
    commands["pack"] = [cli, "pack", file, "-o", "/dev/null"]

    theirs: dict[str, Command] = {"samply": ["samply", "import", "--save-only", "-o", f"{scratch}/out.json", file]}
    if peers:
        theirs["hotspot-perfparser"] = ["hotspot-perfparser", "--max-frames", "1024", "--input", file]
        theirs["perf report"] = ["perf", "report", "-i", file, "--stdio", "--no-inline", "-g", "none"]
    if peers and function:
        theirs["perf annotate"] = ["perf", "annotate", "-i", file, "--stdio", "-s", function.rpartition("@")[0]]
    if peers and has_branches:
        theirs["perf --branch-history"] = ["perf", "report", "-i", file, "--stdio", "--no-children", "--branch-history"]
    return commands | {name: command for name, command in theirs.items() if shutil.which(command[0])}


def time_commands(cli: Path, file: Path, runs: int, peers: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        commands = list_commands(cli, file, scratch, peers)
        rounds = [{name: measure(command, scratch) for name, command in commands.items()} for _ in range(runs)]
    seconds = {name: statistics.median(results[name][0] for results in rounds) for name in commands}
    for name in commands:
        memory = max(results[name][1] for results in rounds)
        print(f"  {name:28} {seconds[name]:7.3f} s {seconds[name] / seconds['report']:6.1f}x {memory:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("cli", "kiln", "launch", "window", "stepper", "work"):
        parser.add_argument(f"--{name}", type=lambda text: Path(text).resolve(), required=True)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--slow-peers", action="store_true", help="also Hotspot's parser and perf")
    parser.add_argument("--only", choices=["cli", "window"])
    parser.add_argument("files", nargs="*", type=Path, help="recordings to use instead of the benchmark's own")
    args = parser.parse_args()

    for file in args.files or inputs.record_all(args.work, args.stepper):
        print(f"{file.name} ({file.stat().st_size / 1e6:.0f} MB): median time, as a multiple of report's, peak memory", flush=True)
        if args.only != "window":
            time_commands(args.cli, file, args.runs, args.slow_peers)
        if args.only != "cli":
            subprocess.run([WITH_DISPLAY, args.launch, args.kiln, file], check=True)
            subprocess.run([WITH_DISPLAY, args.window, file], check=True)
    if not args.files and args.only != "cli":
        subprocess.run([WITH_DISPLAY, args.window], check=True)


main()
