"""The 100 MB workload as 50 suites in a checkout, with a stored baseline."""

import json
import subprocess
from pathlib import Path

import convert

SUITES = 50


def make(binary: str, workload: Path, other_files: int, out: Path) -> None:
    """Each suite measures some directories. The last has the default inputs, and so all files."""
    checkout = out / "checkout"
    checkout.mkdir(exist_ok=True)
    convert.checkout(workload, checkout, other_files)
    by_directory: dict[str, list[str]] = {}
    for text, section in zip(convert.texts(workload), convert.sections(workload)):
        by_directory.setdefault(section.path.rpartition("/")[0], []).append(text)
    suites = {}
    for number in range(SUITES):
        directories = sorted(by_directory)[number::SUITES]
        report = out / f"{number}.info"
        report.write_text("".join(text for directory in directories for text in by_directory[directory]))
        inputs = {"inputs": [f"{directory}/*" for directory in directories]} if number < SUITES - 1 else {}
        suites[f"s{number}"] = {"reports": str(report), "carry": True, **inputs}
    plain = (workload / "policy.yml").read_text()
    own_rules = "".join(f"  - {{name: {name}, suites: {name}, lines: 1}}\n" for name in suites)
    with_rules = plain.replace("rules:\n", f"rules:\n{own_rules}")
    (out / "suites.yml").write_text(f"{plain}suites: {json.dumps(suites)}\n")
    (out / "own-rules.yml").write_text(f"{with_rules}suites: {json.dumps(suites)}\n")
    for command in (["init", "-q", "--bare", "../remote.git"], ["remote", "add", "origin", "../remote.git"]):
        subprocess.run([*convert.GIT, *command], cwd=checkout, check=True)
    save = [binary, "baseline", "save", "--push", *options(out, out / "suites.yml")]
    subprocess.run(save, check=True, capture_output=True)


def options(directory: Path, policy: Path) -> list[str]:
    return [f"--root={directory / 'checkout'}", f"--policy={policy}", f"--remap={convert.PREFIX}="]


def checks(binary: str, workload: Path, directory: Path) -> dict[str, list[str]]:
    """Naming one suite's report has the others carried."""
    check = [binary, "check", f"--diff={workload / 'change.diff'}"]
    shards, one = sorted(map(str, workload.glob("shard-*.info"))), str(directory / "0.info")
    return {
        "without suites": [*check, *shards, *options(directory, workload / "policy.yml")],
        "50 suites, 49 carried": [*check, one, *options(directory, directory / "suites.yml")],
        "and a rule for each": [*check, one, *options(directory, directory / "own-rules.yml")],
    }


def affected(binary: str, directory: Path) -> list[str]:
    command = [binary, "affected", *options(directory, directory / "suites.yml")]
    if named := subprocess.run(command, check=True, capture_output=True).stdout:
        raise SystemExit(f"nothing changed, but `affected` names {named!r}")
    return command
