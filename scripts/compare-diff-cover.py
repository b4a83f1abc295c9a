#!/usr/bin/env python3
"""Check covkeeper's patch figures against diff-cover's, on seeded random edits without moves.

Usage: compare-diff-cover.py COVKEEPER [ROUNDS]    (diff-cover must be on PATH)
"""

import json
import subprocess
import sys
import tempfile
from itertools import count
from pathlib import Path
from random import Random

UNIQUE = count()  # no line is ever written twice, so nothing looks moved


def run(root: Path, *command: str) -> str:
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout


def commit(root: Path, files: dict[str, list[str]]) -> None:
    for name, lines in files.items():
        (root / name).write_text("".join(lines))
    run(root, "git", "add", "-A")
    run(root, "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "edit")


def fresh(length: int) -> list[str]:
    return [f"call({next(UNIQUE)});\n" for _ in range(length)]


def both_figures(binary: str, root: Path, rng: Random) -> tuple[list[int], list[int]]:
    files = {f"f{index}.c": fresh(rng.randint(10, 80)) for index in range(4)}
    run(root, "git", "init", "-qb", "main")
    commit(root, files)
    run(root, "git", "switch", "-qc", "feature")
    files["new.c"] = fresh(rng.randint(1, 20))
    for lines in files.values():
        for _ in range(rng.randrange(5)):
            at = rng.randint(0, len(lines))
            lines[at : at + rng.randrange(6)] = fresh(rng.randrange(8))
    commit(root, files)
    with (root / "c.info").open("w") as report:
        for name, lines in files.items():
            hits = (f"DA:{n + 1},{rng.choice((0, 1, 7))}\n" for n in range(len(lines)) if rng.random() < 0.8)
            report.write(f"SF:{name}\n{''.join(hits)}end_of_record\n")
    verdict = run(root, binary, "check", "c.info", "--min", "lines=0", "--base", "main", "--format", "json")
    ours = json.loads(verdict)["patch"]["lines"]
    run(root, "diff-cover", "c.info", "--compare-branch", "main", "--format", "json:theirs.json")
    theirs = json.loads((root / "theirs.json").read_text())
    total, missed = theirs["total_num_lines"], theirs["total_num_violations"]
    return [ours["covered"], ours["total"]], [total - missed, total]


def main() -> int:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    binary, rounds = str(Path(sys.argv[1]).resolve()), int(sys.argv[2]) if sys.argv[2:] else 50
    failed = 0
    for seed in range(rounds):
        with tempfile.TemporaryDirectory() as root:
            ours, theirs = both_figures(binary, Path(root), Random(seed))
        if ours != theirs:
            failed += 1
            print(f"seed {seed}: covkeeper {ours}, diff-cover {theirs}")
    print(f"diff-cover: {rounds - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
