#!/usr/bin/env python3
"""Generate the workloads, verify covkeeper's totals, and print the table in docs/performance.md.

Needs hyperfine and a release build. grcov, lcov and diff-cover are timed if they are on PATH.
"""

import argparse
import json
import shlex
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import convert

HERE = Path(__file__).resolve().parent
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


def medians(commands: list[Command], rounds: int, work: Path) -> list[float]:
    """The commands take turns, so that a slow spell of the machine hits them all alike."""
    times = []
    for _ in range(rounds):
        hyperfine = ["hyperfine", "-N", "--runs=1", "--style=none", "--export-json=times.json"]
        subprocess.run([*hyperfine, *map(shlex.join, commands)], cwd=work, check=True)
        times.append(
            [result["median"] for result in json.loads((work / "times.json").read_text())["results"]]
        )
    return [statistics.median(column) for column in zip(*times)]


def peak_megabytes(command: Command, work: Path) -> float:
    """Measured by a small parent, because a child's peak starts at its parent's size."""
    subprocess.run(["time", "-f%M", "-opeak", *command], cwd=work, capture_output=True, check=True)
    return int((work / "peak").read_text()) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=HERE.parent / "target/release/covkeeper")
    parser.add_argument("--work", type=Path, default=Path("/tmp/covkeeper-bench"), help="needs 2 GB")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument(
        "--quick", action="store_true", help="leave out lcov and diff-cover, which take minutes"
    )
    args = parser.parse_args()
    binary, work = str(args.binary.resolve()), args.work.resolve()

    def workload(name: str, *options: str) -> Path:
        script = [sys.executable, str(HERE / "make_workload.py")]
        return prepared(work / name, lambda out: subprocess.run([*script, str(out), *options], check=True))

    small, large = workload("100mb"), workload("1gb", "--files=24000")
    root = prepared(work / "root", lambda out: None)
    options = ["--root", str(root), "--remap", f"{convert.PREFIX}="]

    def check(reports: Command, source: Path = small, policy: Path | None = None) -> Command:
        inputs = ["--policy", str(policy or source / "policy.yml"), "--diff", str(source / "change.diff")]
        command = [binary, "check", *reports, *inputs, *options]
        verdict = json.loads(
            subprocess.run([*command, "--format=json"], capture_output=True, check=True).stdout
        )
        figures = {**verdict["totals"], "patch_lines": verdict["patch"]["lines"]}
        for metric, pair in json.loads((source / "expected.json").read_text()).items():
            if [figures[metric]["covered"], figures[metric]["total"]] != pair:
                sys.exit(f"wrong {metric}: {figures[metric]}, expected {pair}")
        return command

    def derived(name: str, make: Callable[[Path, Path], object]) -> Path:
        return prepared(work / name, lambda out: make(small, out))

    def repeat(source: Path, out: Path) -> None:
        for index, shard in enumerate(shards(source) * 10):
            (out / f"{index}.info").hardlink_to(shard)

    snapshots = [str(work / f"{index}.snapshot") for index in range(len(shards(small)))]
    for shard, snapshot in zip(shards(small), snapshots):
        subprocess.run([binary, "merge", shard, "-o", snapshot, *options], check=True, capture_output=True)
    policies = derived("policies", convert.policies)
    cases = {
        "100 MB, 4 shards": check(shards(small)),
        "1 GB, 4 shards": check(shards(large), large),
        "the 100 MB ten times over": check(shards(derived("repeated", repeat), "*.info")),
        "100 MB, 1 file": check(shards(derived("one", lambda a, b: convert.reshard(a, b, 1)), "*.info")),
        "100 MB, 500 shards": check(
            shards(derived("many", lambda a, b: convert.reshard(a, b, 500)), "*.info")
        ),
        "100 MB, 5,000 rules": check(shards(small), policy=policies / "rules.yml"),
        "100 MB, 1,000 wildcard patterns": check(shards(small), policy=policies / "patterns.yml"),
        f"its 4 snapshots ({sum(Path(s).stat().st_size for s in snapshots) / 1e6:.1f} MB)": check(snapshots),
        "8 KB (`examples/shop`)": [binary, "check", "--root", str(HERE.parent / "examples/shop")],
    }
    for name, make in [
        ("Cobertura", convert.cobertura),
        ("llvm-cov JSON", convert.llvm),
        ("genhtml site", convert.site),
    ]:
        cases[f"100 MB of {name}"] = [
            binary,
            "check",
            str(derived(make.__name__, make)),
            "--min=lines=1",
            *options,
        ]
    if shutil.which("grcov"):
        grcov = ["--threads", "2", "--branch", "--no-demangle", "-t", "lcov", "-o", "/dev/null"]
        cases["grcov, merging the 100 MB"] = ["grcov", *shards(small), *grcov]
    times = dict(zip(cases, medians(list(cases.values()), args.rounds, work)))

    slow = {
        "lcov, merging the 100 MB": ["lcov", "-q", "--rc", "lcov_branch_coverage=1", "-o", "/dev/null"]
        + [w for s in shards(small) for w in ("-a", s)],
        "diff-cover, on the 100 MB": [
            "diff-cover",
            *shards(small),
            "--diff-file",
            str(small / "change.diff"),
        ],
    }
    subprocess.run(
        ["git", "init", "-q"], cwd=work / "policies", check=True
    )  # diff-cover insists on a repository
    slow = {name: command for name, command in slow.items() if shutil.which(command[0]) and not args.quick}
    times |= {name: medians([command], 1, policies)[0] for name, command in slow.items()}

    print("| Run | Time | Against the first | Peak memory |\n|---|--:|--:|--:|")
    for name, seconds in times.items():
        peak = f"{peak_megabytes(cases[name], work):,.0f} MB" if name in cases else ""
        print(f"| {name} | {seconds * 1000:,.0f} ms | {seconds / times['100 MB, 4 shards']:.2f} | {peak} |")


if __name__ == "__main__":
    main()
