"""Projects that grow along one axis each. Ten times the size may cost twelve times the time."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from convert import GIT

POLICY = ".covkeeper.yml"


@dataclass
class Axis:
    name: str
    size: int
    make: Callable[[int, Path], None]
    arguments: str
    status: int = 0


def each(count: int, text: str) -> str:
    """The text for each number from 1, which takes the place of every `@`."""
    return "".join(text.replace("@", str(n)) + "\n" for n in range(1, count + 1))


def write(out: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_text(text)


def git(out: Path, *arguments: str, stdin: str = "") -> str:
    run = subprocess.run([*GIT, *arguments], cwd=out, input=stdin, text=True, capture_output=True, check=True)
    return run.stdout.strip()


def commit(out: Path) -> None:
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Sources"]):
        git(out, *command)


def parts(count: int) -> str:
    return each(count, "SF:part@/a.c\nFN:1,run_@_once\nFNDA:0,run_@_once\nDA:1,0\nDA:2,1\nend_of_record")


def with_policy(head: str, entry: str) -> Callable[[int, Path], None]:
    """As many files as the policy has entries."""
    return lambda count, out: write(out, {"lcov.info": parts(count), POLICY: head + each(count, entry)})


def packages(count: int, out: Path) -> None:
    for n in range(count):
        report = f"SF:src/main{n}.js\nDA:1,1\nend_of_record\n"
        write(out / f"packages/part{n}", {f"src/main{n}.js": "start();\n", "coverage/lcov.info": report})


def one_file(count: int, hits: int) -> str:
    functions = each(count, "FN:@,get@_") + each(count, f"FNDA:{hits},get@_")
    return f"SF:table.c\n{functions}{each(count, f'DA:@,{hits}')}end_of_record\n"


def functions(count: int, out: Path) -> None:
    write(out, {"table.c": each(count, "int get@_(void);"), POLICY: "rules: [{functions: {max_lost: 0}}]"})
    commit(out)
    write(out, {"before.info": one_file(count, 1), "lcov.info": one_file(count, 0)})


def waived_losses(count: int, out: Path) -> None:
    policy = "rules: [{lines: {max_lost: 0}}]\nwaivers:\n" + each(count, "- {function: get@_, reason: old}")
    write(out, {POLICY: policy, "before.info": one_file(count, 1), "lcov.info": one_file(count, 0)})


def regular_expressions(count: int, out: Path) -> None:
    steps = "".join(
        f"FN:1{n},shop::Part@::step{n}(int)\nFNDA:1,shop::Part@::step{n}(int)\n" for n in range(10)
    )
    policy = "rules:\n- require:\n" + each(count, "  - /Part@::step[01]/")
    write(out, {"lcov.info": each(count, f"SF:part@.cpp\n{steps}end_of_record"), POLICY: policy})


def accented_names(count: int, out: Path) -> None:
    steps = "".join(f"FN:1{n},étape_@_{n}\nFNDA:1,étape_@_{n}\n" for n in range(10))
    policy = "rules:\n- require:\n" + each(count, "  - étape_@_0")
    write(out, {"lcov.info": each(count, f"SF:part@.c\n{steps}end_of_record"), POLICY: policy})


def untracked(count: int, out: Path) -> None:
    write(out, {"part1/a.c": "a\nb\n", POLICY: "patch: {lines: 80}"})
    commit(out)
    write(out, {"lcov.info": parts(1)} | {f"out/table{n}.c": f"int table{n};\n" for n in range(count)})


def weakened(count: int, out: Path) -> None:
    write(out, {POLICY: "rules:\n" + each(count, "- {paths: part@, lines: 20}")})
    commit(out)
    with_policy("rules:\n", "- {paths: part@/**, lines: 10}")(count, out)


def baselines(count: int, out: Path) -> None:
    write(out, {"a.c": ""})
    commit(out)
    history = each(count, "commit refs/heads/later\ncommitter b <b> 1700000@ +0000\ndata 0")
    git(out, "fast-import", "--quiet", stdin=history)
    commits = git(out, "rev-list", "later").split()
    git(
        out,
        "update-ref",
        "--stdin",
        stdin="".join(f"update refs/covkeeper/default/{c} {c}\n" for c in commits),
    )


CHECK = "check lcov.info --format=json"
FLOOR = "rules: [{lines: 10}]\n"
PER_FUNCTION = "rules: [{per: function, functions: 100}]\n"
AXES = [
    Axis(
        "rules to ratchet",
        1000,
        with_policy("rules:\n", "- {paths: part@, lines: 10}"),
        "ratchet lcov.info --dry-run",
    ),
    Axis("idle exclusions", 1000, with_policy(f"{FLOOR}exclude:\n", "- gone@/**"), CHECK),
    Axis(
        "globs that start with a wildcard",
        1000,
        with_policy("rules:\n", "- {paths: '**/part@/*.c', lines: 10}"),
        CHECK,
    ),
    Axis("packages with a report each", 300, packages, "check packages/*/coverage/lcov.info --min=lines=80"),
    Axis("functions lost from one file", 6000, functions, f"{CHECK} --baseline=before.info --base=HEAD", 1),
    Axis(
        "waivers",
        1000,
        with_policy(f"{PER_FUNCTION}waivers:\n", "- {function: run_@_once, reason: old}"),
        CHECK,
    ),
    Axis("waivers of losses in one file", 1000, waived_losses, f"{CHECK} --baseline=before.info"),
    Axis("regular expressions", 500, regular_expressions, CHECK),
    Axis("names that aren't ASCII", 500, accented_names, CHECK),
    Axis("untracked files", 1500, untracked, f"{CHECK} --base=HEAD"),
    Axis("rules that a change weakens", 1000, weakened, f"{CHECK} --base=HEAD"),
    Axis("baselines to list", 300, baselines, "baseline list"),
    Axis(
        "findings as SARIF",
        10_000,
        lambda count, out: write(out, {"lcov.info": one_file(count, 0), POLICY: PER_FUNCTION}),
        "check lcov.info --format=sarif",
        1,
    ),
]
