"""Records the benchmark's inputs. Each is made once and then kept."""

import shlex
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
COPIES = 700

PYTHON_WORK = """
import decimal, json, re
for i in range(900):
    rows = json.loads(json.dumps([{"n": n, "text": str(n * i)} for n in range(2000)]))
    sum(decimal.Decimal(re.sub("1+", "2", row["text"])) for row in sorted(rows, key=str))
"""


def describe(stepper: Path) -> dict[str, str]:
    """The shell command that makes each input."""
    record = "perf record -q -N --no-bpf-event -e cpu-clock -m 16M -o $OUT"
    dwarf = f"{record} --call-graph dwarf"
    source = shlex.quote(str(HERE / "orders.cpp"))
    branchy = shlex.quote(str(HERE.parent / "annotate" / "branchy.S"))
    python = f"{shlex.quote(sys.executable)} -c {shlex.quote(PYTHON_WORK)}"
    orders = f"""test -e orders || {{
        g++ -O2 -g -fno-omit-frame-pointer -c {source}
        echo 'int run_orders (int, char **); int main (int n, char **v) {{ return run_orders (n, v); }}' > main.c
        gcc -c main.c && g++ -pthread main.o orders.o -o orders; }}"""
    # Many copies of one unit, each with all its symbols renamed so that the linker keeps them.
    huge = f"""{orders}
        for i in $(seq {COPIES}); do
            nm --defined-only orders.o | awk -v i=$i '!seen[$3]++ {{ print $3, $3 ($3 ~ /^_Z/ ? ".part." : "") i }}' > names
            objcopy --redefine-syms=names orders.o copy$i.o
            echo "int run_orders$i (int, char **); run_orders$i (n, v);"
        done | (echo 'int main (int n, char **v) {{'; cat; echo '}}') > many.c
        gcc -c many.c && g++ -pthread many.o copy*.o -o huge && rm copy*.o"""
    return {
        "small": f"{orders}\n{dwarf} -F 4000 ./orders 50",
        "templates": f"{orders}\n{dwarf} -F 10000 ./orders 600",
        "python": f"{dwarf} -F 10000 {python}",
        "compressed": f"{dwarf} -z -F 10000 {python}",
        "stripped-libraries": f"{dwarf} -F 10000 clang++ -O2 -g -c {source} -o stripped.o",
        "huge-debug-data": f"{huge}\n{dwarf} -F 10000 ./huge 1",
        "many-processes": f"{dwarf} -F 5000 sh -c 'for i in $(seq 4000); do ls /; done'",
        "recursion": f"{orders}\n{record} -g -F 50000 ./orders 1500 branching",
        "branches": f"gcc -g -static -nostdlib {branchy} -o branchy\n{shlex.quote(str(stepper))} branchy 1000000 $OUT",
    }


def record_all(work: Path, stepper: Path) -> list[Path]:
    work.mkdir(parents=True, exist_ok=True)
    made = []
    for name, command in describe(stepper).items():
        path = work / f"{name}.data"
        if not path.exists():
            run = subprocess.run(["sh", "-ec", f"OUT={path.name}\n{command}"], cwd=work, capture_output=True, text=True)
            if run.returncode:
                path.unlink(missing_ok=True)
                print(f"{name}: left out, it could not be recorded: {run.stderr.strip()[-200:]}")
                continue
        made.append(path)
    return made
