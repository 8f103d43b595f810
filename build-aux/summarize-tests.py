"""summarize-tests.py BUILD_DIR...: counts the test cases that Meson ran, and names skipped ones."""

import json
import sys
from pathlib import Path


def main(build_dirs: list[str]) -> None:
    passed = failed = skipped = 0
    for build_dir in build_dirs:
        for entry in Path(build_dir, "meson-logs", "testlog.json").read_text().splitlines():
            program = json.loads(entry)
            cases = [line for line in program["stdout"].splitlines() if line.startswith("ok ")]
            skips = [line.split(" ", 2)[2] for line in cases if "# SKIP" in line]
            if not cases and program["result"] == "SKIP":
                skips.append(program["name"])
            for skip in skips:
                print("SKIPPED:", skip)
            skipped += len(skips)
            passed += len(cases) - len(skips) if cases else program["result"] == "OK"
            failed += program["result"] not in ("OK", "SKIP")
    print(f"{passed} passed, {failed} failed, {skipped} skipped")


main(sys.argv[1:])
