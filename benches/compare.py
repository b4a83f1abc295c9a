#!/usr/bin/env python3
"""Time one build of covkeeper against another, such as the static one against glibc's."""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

import convert
import pulls
from run import HERE, Command, generated, prepared, shards, verified


def timed(command: Command) -> tuple[float, float]:
    """Seconds on the clock, and on the processors."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def cases(binary: str, work: Path) -> dict[str, Command]:
    small = generated(work / "100mb")
    root = ["--root", str(prepared(work / "root", lambda out: None)), "--remap", f"{convert.PREFIX}="]
    inputs = ["--policy", str(small / "policy.yml"), "--diff", str(small / "change.diff")]
    commands = {
        "100 MB, 4 shards": verified([binary, "check", *shards(small), *inputs, *root], small),
        "8 KB (`examples/shop`)": [binary, "check", "--root", str(HERE.parent / "examples/shop")],
    }
    for name, make, report in [
        ("100 MB of Cobertura", convert.cobertura, "coverage.xml"),
        ("100 MB of llvm-cov JSON", convert.llvm, "coverage.json"),
    ]:
        directory = prepared(work / make.__name__, partial(make, small))
        commands[name] = verified(
            [binary, "check", str(directory / report), "--min=lines=1", *root], directory
        )
    for pull, _ in pulls.PULL_REQUESTS[:3]:
        directory = prepared(work / "source" / f"{pull.change.__name__}-{pull.files}", pull.make)
        commands[pull.name] = verified(pulls.check(binary, directory, "present"), directory)
    return commands


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binaries", type=Path, nargs=2, help="the ratios are the second's to the first's")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "covkeeper-bench"))
    parser.add_argument("--rounds", type=int, default=9)
    args = parser.parse_args()
    first, second = (cases(str(binary.resolve()), args.work.resolve()) for binary in args.binaries)

    print("| Run | First | Second | Ratio | Ratio of processor time |\n|---|--:|--:|--:|--:|")
    for name in first:
        # They take turns, so that a slow spell of the machine hits both alike.
        rounds = [timed(first[name]) + timed(second[name]) for _ in range(args.rounds)]
        clock, processor, other_clock, other_processor = map(statistics.median, zip(*rounds))
        times = f"{clock * 1000:,.0f} ms | {other_clock * 1000:,.0f} ms"
        print(
            f"| {name} | {times} | {other_clock / clock:.2f} | {other_processor / processor:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
