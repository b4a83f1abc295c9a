"""Rewrites the LCOV workload in other formats and shapes, for the benchmark."""

import json
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

PREFIX = "/home/runner/work/big/big/"
GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "commit.gpgsign=false"]


@dataclass
class Section:
    path: str
    lines: dict[int, int] = field(default_factory=dict)
    branches: dict[int, list[int]] = field(default_factory=dict)
    starts: dict[str, int] = field(default_factory=dict)
    calls: dict[str, int] = field(default_factory=dict)


def texts(workload: Path) -> Iterator[str]:
    for shard in sorted(workload.glob("shard-*.info")):
        yield from (text + "end_of_record\n" for text in shard.read_text().split("end_of_record\n")[:-1])


def sections(workload: Path) -> Iterator[Section]:
    for text in texts(workload):
        section = Section("")
        for tag, _, rest in (line.partition(":") for line in text.splitlines()):
            fields = rest.split(",")
            if tag == "SF":
                section.path = rest.removeprefix(PREFIX)
            elif tag == "DA":
                section.lines[int(fields[0])] = int(fields[1])
            elif tag == "BRDA":
                section.branches.setdefault(int(fields[0]), []).append(int(fields[3].replace("-", "0")))
            elif tag == "FN":
                section.starts[fields[1]] = int(fields[0])
            elif tag == "FNDA":
                section.calls[fields[1]] = int(fields[0])
        yield section


class Tally:
    """The right line figure for the sections that fit in a converted report."""

    def __init__(self) -> None:
        self.ran: dict[tuple[str, int], bool] = {}

    def add(self, section: Section) -> None:
        for line, hits in section.lines.items():
            self.ran[section.path, line] = hits > 0 or self.ran.get((section.path, line), False)

    def write(self, out: Path) -> None:
        (out / "expected.json").write_text(json.dumps({"lines": [sum(self.ran.values()), len(self.ran)]}))


def checkout(workload: Path, out: Path, other_files: int = 100_000) -> None:
    """A repository with the measured files among others."""
    others = (f"test/{n % 1500}/{n}.{'ll' if n % 5 else 'cpp'}" for n in range(other_files))
    for path in {section.path for section in sections(workload)} | set(others):
        (out / path).parent.mkdir(parents=True, exist_ok=True)
        (out / path).touch()
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Sources"]):
        subprocess.run([*GIT, *command], cwd=out, check=True)


def reshard(workload: Path, out: Path, count: int) -> None:
    everything = list(texts(workload))
    for index in range(count):
        (out / f"{index}.info").write_text("".join(everything[index::count]))


def cobertura(workload: Path, out: Path) -> None:
    """In gcovr's markup."""
    tally = Tally()
    with (out / "coverage.xml").open("w") as xml:
        xml.write("<coverage><packages><package><classes>\n")
        for section in sections(workload):
            if xml.tell() > 100e6:
                break
            tally.add(section)
            xml.write(f'<class name="c" filename="{section.path}"><methods>\n')
            for name, line in section.starts.items():
                lines = f'<lines><line number="{line}" hits="{section.calls[name]}"/></lines>'
                xml.write(f'<method name="{name}" signature="">{lines}</method>\n')
            xml.write("</methods><lines>\n")
            for line, hits in section.lines.items():
                taken = section.branches.get(line, [])
                xml.write(f'<line number="{line}" hits="{hits}" branch="{str(bool(taken)).lower()}"')
                if taken:
                    covered = sum(map(bool, taken))
                    rate = f"{100 * covered // len(taken)}%"
                    condition = (
                        f'<conditions><condition number="0" type="jump" coverage="{rate}"/></conditions>'
                    )
                    xml.write(f' condition-coverage="{rate} ({covered}/{len(taken)})">{condition}</line>')
                else:
                    xml.write("/>")
            xml.write("</lines></class>\n")
        xml.write("</classes></package></packages></coverage>\n")
    tally.write(out)


def llvm(workload: Path, out: Path) -> None:
    """As in a real export, each function repeats the regions and branches of its body."""
    files, functions, size, tally = [], [], 0, Tally()
    for section in sections(workload):
        tally.add(section)
        segments = [
            s
            for n, h in section.lines.items()
            for s in ([n, 5, h, True, True, False], [n, 40, 0, False, False, False])
        ]
        branches = [
            [n, 9 + i, n, 20, *t[i : i + 2], 0, 0, 4]
            for n, t in section.branches.items()
            for i in range(0, len(t), 2)
        ]
        entries: list[object] = [{"filename": section.path, "segments": segments, "branches": branches}]
        for name, line in section.starts.items():
            end = min(
                (start for start in section.starts.values() if start > line), default=max(section.lines) + 1
            )
            body = [[n, 5, n, 40, hits, 0, 0, 0] for n, hits in section.lines.items() if line < n < end]
            function = {
                "branches": [branch for branch in branches if line <= branch[0] < end],
                "count": section.calls[name],
                "filenames": [section.path],
                "name": name,
                "regions": [[line, 1, end - 1, 2, section.calls[name], 0, 0, 0], *body],
            }
            entries.append(function)
        encoded = [json.dumps(entry, separators=(",", ":")) for entry in entries]
        files.append(encoded[0])
        functions += encoded[1:]
        size += sum(map(len, encoded))
        if size > 100e6:
            break
    data = f'{{"files":[{",".join(files)}],"functions":[{",".join(functions)}]}}'
    (out / "coverage.json").write_text(f'{{"data":[{data}],"type":"llvm.coverage.json.export"}}')
    tally.write(out)


def site(workload: Path, out: Path) -> None:
    """Source pages in the markup of genhtml 1.16, under one flat index."""

    def page(view: str, body: str) -> str:
        header = (
            f'<tr><td class="headerItem">Current view:</td><td class="headerValue">top level{view}</td></tr>'
        )
        return f'<html><title>LCOV - big</title><link href="gcov.css"><table>{header}</table>{body}</html>\n'

    rows, size, tally = [], 0, Tally()
    for index, section in enumerate(sections(workload)):
        tally.add(section)
        source = ['<pre class="source">']
        for line in range(1, max(section.lines) + 1):
            marks = "".join(
                f'<span class="branchCov" title="Branch {i} was taken {t} times"> + </span>' if t else
                f'<span class="branchNoCov" title="Branch {i} was not taken"> - </span>'
                for i, t in enumerate(section.branches.get(line, []))
            )  # fmt: skip
            text, hits = "     total += weigh(items[i], scale);", section.lines.get(line)
            if hits is not None:
                text = f'<span class="{"lineCov" if hits else "lineNoCov"}">{hits:11} :{text}</span>'
            source.append(f'<a name="{line}"><span class="lineNum">{line:8} </span>{marks}:{text}</a>')
        size += (out / f"{index}.gcov.html").write_text(
            page(f" - {section.path}", "\n".join(source) + "</pre>")
        )
        link = f'<td class="coverFile"><a href="{index}.gcov.html">{section.path}</a></td>'
        rows.append(f'<tr>{link}<td class="coverBar"></td><td>0 / {len(section.lines)}</td></tr>')
        if size > 100e6:
            break
    heads = '<tr><td class="tableHead">File</td><td class="tableHead" colspan=2>Line Coverage</td></tr>'
    (out / "index.html").write_text(page("", f"<table>{heads}{''.join(rows)}</table>"))
    tally.write(out)


def policies(workload: Path, out: Path) -> None:
    rng, base = Random(1), (workload / "policy.yml").read_text()
    head, _, rest = base.partition("rules:\n")
    rules, _, patch = rest.rpartition("patch:")
    plain = "".join(line for line in rules.splitlines(keepends=True) if "require:" not in line)
    copies = "".join(plain.replace("- name: ", f"- name: copy{n}-") for n in range(24))
    (out / "rules.yml").write_text(f"{head}rules:\n{rules}{copies}patch:{patch}")
    names = sorted(
        {
            name
            for line in rules.splitlines()
            if "require:" in line
            for name in json.loads(line.split(": ", 1)[1])
        }
    )
    stems = sorted({Path(text.split("\n")[1]).stem for text in texts(workload)})
    wild = [
        f"llvm::**::{stem}::{rng.choice(['*', 'get*', '*Loop*'])}"
        for stem in rng.sample(stems, 1000 - len(names))
    ]
    entries = [
        {"function": pattern, "match": "any"} for pattern in wild + [name[:-2] + "*" for name in names]
    ]
    extra = f"  - {{name: wild, severity: warning, require: {json.dumps(entries)}}}\n"
    (out / "patterns.yml").write_text(f"{head}rules:\n{rules}{extra}patch:{patch}")
