#!/usr/bin/env python3
"""Generate the workloads, verify covkeeper's totals, and print the tables in docs/performance.md.

Needs hyperfine and a release build. grcov, lcov and diff-cover are timed if they are on PATH.
"""

import argparse
import json
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import convert
import exclusions
import growth
import pulls
import suites

HERE = Path(__file__).resolve().parent
FIRST = "100 MB, 4 shards"
Command = list[str]


def prepared(directory: Path, make: Callable[[Path], object]) -> Path:
    """Workloads are deterministic, so one that is complete is reused."""
    if not (directory / ".complete").exists():
        directory.mkdir(parents=True, exist_ok=True)
        make(directory)
        (directory / ".complete").touch()
    return directory


def shards(directory: Path, pattern: str = "shard-*.info") -> Command:
    return sorted(map(str, directory.glob(pattern)))


def verified(command: Command, workload: Path) -> Command:
    """The `check` command, once its totals are those that the workload's generator counted."""
    verdict = json.loads(subprocess.run([*command, "--format=json"], capture_output=True, check=True).stdout)
    no_lines = {"covered": 0, "total": 0}
    figures = {**verdict["totals"], "patch_lines": verdict.get("patch", {}).get("lines", no_lines)}
    for metric, pair in json.loads((workload / "expected.json").read_text()).items():
        if [figures[metric]["covered"], figures[metric]["total"]] != pair:
            sys.exit(f"{shlex.join(command)}: wrong {metric}: {figures[metric]}, expected {pair}")
    return command


def medians(commands: list[Command], rounds: int, work: Path, *options: str) -> list[float]:
    """The commands take turns, so that a slow spell of the machine hits them all alike."""
    times = []
    for _ in range(rounds):
        hyperfine = ["hyperfine", "-N", "--runs=1", "--style=none", "--export-json=times.json"]
        subprocess.run([*hyperfine, *options, *map(shlex.join, commands)], cwd=work, check=True)
        times.append(
            [result["median"] for result in json.loads((work / "times.json").read_text())["results"]]
        )
    return [statistics.median(column) for column in zip(*times)]


def measured(command: Command, directory: Path) -> tuple[float, float]:
    """One run's seconds and peak megabytes, by a small parent: a child's peak starts at its parent's size."""
    subprocess.run(["time", "-f%e %M", "-opeak", *command], cwd=directory, capture_output=True, check=True)
    seconds, kibibytes = (directory / "peak").read_text().split()
    return float(seconds), int(kibibytes) * 1024 / 1e6


def generated(directory: Path, *options: str) -> Path:
    script = [sys.executable, str(HERE / "make_workload.py")]
    return prepared(directory, lambda out: subprocess.run([*script, str(out), *options], check=True))


def our_cases(binary: str, work: Path, small: Path) -> dict[str, Command]:
    large = generated(work / "1gb", "--files=24000")
    remapped = ["--root", str(prepared(work / "root", lambda out: None)), "--remap", f"{convert.PREFIX}="]

    def check(
        reports: Command, source: Path = small, policy: Path | None = None, root: Path | None = None
    ) -> Command:
        inputs = ["--policy", str(policy or source / "policy.yml"), "--diff", str(source / "change.diff")]
        return verified(
            [binary, "check", *reports, *inputs, *(["--root", str(root)] if root else remapped)], source
        )

    def derived(name: str, make: Callable[[Path, Path], object]) -> Path:
        return prepared(work / name, lambda out: make(small, out))

    def resharded(count: int) -> Command:
        return shards(
            derived(f"in-{count}", lambda source, out: convert.reshard(source, out, count)), "*.info"
        )

    def converted(make: Callable[[Path, Path], object], report: str) -> Command:
        directory = derived(make.__name__, make)
        return verified([binary, "check", str(directory / report), "--min=lines=1", *remapped], directory)

    def repeat(source: Path, out: Path) -> None:
        for index, shard in enumerate(shards(source) * 10):
            (out / f"{index}.info").hardlink_to(shard)

    snapshots = [str(work / f"{index}.snapshot") for index in range(len(shards(small)))]
    for shard, snapshot in zip(shards(small), snapshots):
        subprocess.run([binary, "merge", shard, "-o", snapshot, *remapped], check=True, capture_output=True)
    policies = derived("policies", convert.policies)
    return {
        FIRST: check(shards(small)),
        "1 GB, 4 shards": check(shards(large), large),
        "the 100 MB ten times over": check(shards(derived("repeated", repeat), "*.info")),
        "100 MB, 1 file": check(resharded(1)),
        "100 MB, 500 shards": check(resharded(500)),
        "100 MB, 5,000 rules": check(shards(small), policy=policies / "rules.yml"),
        "100 MB, 1,000 wildcard patterns": check(shards(small), policy=policies / "patterns.yml"),
        "100 MB, in a checkout of 100,000 files": check(
            shards(small), root=derived("checkout", convert.checkout)
        ),
        f"its 4 snapshots ({sum(Path(s).stat().st_size for s in snapshots) / 1e6:.1f} MB)": check(snapshots),
        "100 MB of Cobertura": converted(convert.cobertura, "coverage.xml"),
        "100 MB of llvm-cov JSON": converted(convert.llvm, "coverage.json"),
        "100 MB of genhtml site": converted(convert.site, "."),
    }


def peer_cases(small: Path) -> dict[str, Command]:
    grcov = ["--threads", "2", "--branch", "--no-demangle", "-t", "lcov", "-o", "/dev/null"]
    lcov = ["-q", "--rc", "lcov_branch_coverage=1", "-o", "/dev/null"]
    peers = {
        "grcov, merging the 100 MB": ["grcov", *shards(small), *grcov],
        "diff-cover, on the 100 MB": [
            "diff-cover",
            *shards(small),
            "--diff-file",
            str(small / "change.diff"),
        ],
        "lcov, merging the 100 MB": [
            "lcov",
            *lcov,
            *(word for shard in shards(small) for word in ("-a", shard)),
        ],
    }
    return {name: command for name, command in peers.items() if shutil.which(command[0])}


def print_speed(binary: str, work: Path, rounds: int, quick: bool) -> None:
    small = generated(work / "100mb")
    cases, peers = our_cases(binary, work, small), peer_cases(small)
    slow = {name: command for name, command in peers.items() if command[0] != "grcov"}
    cases |= {name: command for name, command in peers.items() if name not in slow}
    times = dict(zip(cases, medians(list(cases.values()), rounds, work)))
    # Timed apart, because the first start after a large run pays for that run's cold caches.
    tiny = [binary, "check", "--root", str(HERE.parent / "examples/shop")]
    rows = [(name, times[name], measured(command, work)[1]) for name, command in cases.items()]
    rows.insert(1, ("8 KB (`examples/shop`)", medians([tiny], 10 * rounds, work)[0], measured(tiny, work)[1]))
    if not quick:
        # diff-cover insists on a repository.
        subprocess.run(["git", "init", "-q", "peers"], cwd=work, check=True)
        rows += [(name, *measured(command, work / "peers")) for name, command in slow.items()]

    print("| Run | Time | Against the first | Peak memory |\n|---|--:|--:|--:|")
    for name, seconds, peak in rows:
        time = f"{seconds * 1000:,.{1 if seconds < 0.1 else 0}f} ms" if seconds < 10 else f"{seconds:.0f} s"
        print(f"| {name} | {time} | {seconds / times[FIRST]:.2f} | {peak:,.0f} MB |")


def print_growth(binary: str, work: Path, rounds: int) -> None:
    print("| Ten times the | From | Time | Then | Ratio |\n|---|--:|--:|--:|--:|")
    for axis in growth.AXES:
        commands = []
        for size in (axis.size, 10 * axis.size):
            directory = work / "growth" / f"{axis.name.replace(' ', '-')}-{size}"
            prepared(directory, partial(axis.make, size))
            command = ["env", "-C", str(directory), binary, *axis.arguments.split()]
            run = subprocess.run(command, capture_output=True, text=True, check=False)
            if run.returncode != axis.status:
                sys.exit(f"{shlex.join(command)}: exit code {run.returncode}\n{run.stderr}")
            commands.append(command)
        small, large = medians(commands, rounds, work, "--ignore-failure")
        times = f"{small * 1000:,.0f} ms | {large * 1000:,.0f} ms"
        print(f"| {axis.name} | {axis.size:,} | {times} | {large / small:.1f} |", flush=True)


def print_source(binary: str, work: Path, rounds: int) -> None:
    print("| Pull request | Time | Peak memory | Time added | Memory added | Target |")
    print("|---|--:|--:|--:|--:|--:|")
    for pull, target in pulls.PULL_REQUESTS:
        directory = prepared(work / "source" / f"{pull.change.__name__}-{pull.files}", pull.make)
        present = verified(pulls.check(binary, directory, "present"), directory)
        absent = pulls.check(binary, directory, "absent")
        # The largest would take minutes.
        turns = rounds if pull.files < 1000 else min(rounds, 3)
        seconds, seconds_without = medians([present, absent], turns, work)
        peak, peak_without = (measured(command, work)[1] for command in (present, absent))
        whole = f"{seconds * 1000:,.0f} ms | {peak:,.0f} MB"
        added = f"{(seconds - seconds_without) * 1000:,.0f} ms | {peak - peak_without:,.0f} MB"
        print(f"| {pull.name} | {whole} | {added} | {target} |", flush=True)


def print_exclusions(binary: str, work: Path, rounds: int) -> None:
    directory = prepared(work / "exclusions", exclusions.make)
    cases = exclusions.CASES
    commands = [verified(exclusions.check(binary, directory, case), directory / case.name) for case in cases]
    times = medians(commands, rounds, work)
    print("| Exclusions | Time | Time added | Target |\n|---|--:|--:|--:|")
    for case, seconds in zip(cases, times):
        added = f"{(seconds - times[0]) * 1000:,.0f} ms"
        print(f"| {case.name} | {seconds * 1000:,.0f} ms | {added} | {case.target} |")


def print_suites(binary: str, work: Path, rounds: int) -> None:
    small = generated(work / "100mb")
    print("| Other files | Run | Time | Against the first |\n|--:|---|--:|--:|")
    for other_files in (0, 100_000):
        make = partial(suites.make, binary, small, other_files)
        directory = prepared(work / f"suites-{other_files}", make)
        checks = suites.checks(binary, small, directory)
        cases = {name: verified(command, small) for name, command in checks.items()}
        cases["`affected`"] = suites.affected(binary, directory)
        times = medians(list(cases.values()), rounds, work)
        for name, seconds in zip(cases, times):
            print(f"| {other_files:,} | {name} | {seconds * 1000:,.0f} ms | {seconds / times[0]:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=HERE.parent / "target/release/covkeeper")
    parser.add_argument(
        "--work", type=Path, default=Path(tempfile.gettempdir(), "covkeeper-bench"), help="needs 2 GB"
    )
    parser.add_argument("--rounds", type=int, default=15)
    parser.add_argument(
        "--quick", action="store_true", help="leave out lcov and diff-cover, which take minutes"
    )
    parser.add_argument(
        "--only",
        choices=["speed", "growth", "source", "exclusions", "suites"],
        help="print one of the tables",
    )
    args = parser.parse_args()
    binary, work = str(args.binary.resolve()), args.work.resolve()
    for tool, advice in [
        (binary, "run `cargo build --release`"),
        ("hyperfine", "install it"),
        ("time", "install GNU time"),
    ]:
        if not shutil.which(tool):
            sys.exit(f"{tool} is missing: {advice}")

    if args.only in (None, "speed"):
        print_speed(binary, work, args.rounds, args.quick)
        print()
    if args.only in (None, "growth"):
        print_growth(binary, work, args.rounds)
        print()
    if args.only in (None, "source"):
        print_source(binary, work, args.rounds)
        print()
    if args.only in (None, "exclusions"):
        print_exclusions(binary, work, args.rounds)
        print()
    if args.only in (None, "suites"):
        print_suites(binary, work, args.rounds)


if __name__ == "__main__":
    main()
