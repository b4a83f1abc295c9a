//! XML and JSON that span many buffers and batches, which small samples never do.

use crate::support::*;

const FILES: u32 = 600;

/// Each file takes 52 lines of the report, and `index % 50` of its 50 lines ran.
fn cobertura() -> String {
    let class = |index: u32| {
        let line = |number: u32| {
            let hits = u32::from(number <= index % 50);
            match number % 3 {
                0 => format!("<line number='{number}' note='é>\"' hits = \"{hits}\" />\n"),
                1 => format!("<!-- é --><line number=\"{number}\" hits=\"{hits}\"></line >\n"),
                _ => format!("  <line number=\"{number}\" hits=\"{hits}\"/>\n"),
            }
        };
        let lines: String = (1..=50).map(line).collect();
        format!("<class filename=\"é{index}.c\"><lines>\n{lines}</lines></class>\n")
    };
    format!("<coverage>\n{}</coverage>\n", (0..FILES).map(class).collect::<String>())
}

/// The same figures, with each file on a line, and a function that ran if any of its lines did.
fn llvm() -> String {
    let file = |index: u32| {
        let line = |number: u32| {
            let hits = u32::from(number <= index % 50);
            format!("[{number},1,{hits},true,true,false],[{number},9,0,false,false,false]")
        };
        let segments = (1..=50).map(line).collect::<Vec<_>>().join(",");
        format!("{{\"filename\":\"é{index}.c\",\"segments\":[{segments}]}}")
    };
    let function = |index: u32| {
        let (regions, count) = (["[1,1,50,9,0,0,0,0]"; 100].join(","), index % 50);
        format!(
            "{{\"name\":\"f\",\"count\":{count},\"filenames\":[\"é{index}.c\"],\"regions\":[{regions}]}}"
        )
    };
    let all = |entry: fn(u32) -> String| (0..FILES).map(entry).collect::<Vec<_>>().join(",\n");
    format!("{{\"data\":[{{\"files\":[\n{}],\"functions\":[{}]}}]}}", all(file), all(function))
}

fn summary(report: &str, threads: &str) -> Run {
    let project = Project::with(&[("r", report)]);
    Run::of(
        project.command(&["summary", "r", "--format", "json"]).env("RAYON_NUM_THREADS", threads),
    )
}

#[test]
fn every_record_counts_once_on_any_number_of_threads() {
    for (report, expected) in [
        (cobertura(), "lines 14700/30000"),
        (llvm(), "functions 588/600, lines 14700/30000, symbols 588/600"),
    ] {
        assert!(report.len() > 1 << 20);
        let (alone, together) = (summary(&report, "1").exits(0), summary(&report, "4"));
        assert_eq!(figures(&alone.json()["totals"]), expected);
        assert!(alone.stdout == together.stdout);
    }
}

#[test]
fn the_first_fault_is_reported_with_its_line() {
    let class = "<class filename=\"é500.c\"><lines>\n";
    let stray = "line 26003: the XML is malformed: `<line>` has an attribute that isn't";
    for (fault, expected) in [
        ("<line number=\"x\" hits=\"1\"/>", "line 26003: `<line>` has an invalid `number`"),
        ("text\n<line\nhits=\"1\"/>", "line 26004: `<line>` has no `number`"),
        (
            "<line number='1' hits='0'\n<line/>",
            "line 26003: the XML is malformed: `<line` has no `>`",
        ),
        ("<lines<line/>", "line 26003: the XML is malformed: `<lines<line` starts no tag"),
        ("< line number='1' hits='0'/>", "line 26003: the XML is malformed: `<` starts no tag"),
        (
            "<line number='1' hits='0' hits='1'/>",
            "line 26003: the XML is malformed: `<line>` has `hits` twice",
        ),
        ("<line number=1 hits=0/>", stray),
        ("<line number='1' hits='1' branch=true condition-coverage='50% (1/2)'/>", stray),
        ("<line number='1' hits='1' condition-coverage'50% (1/2)'/>", stray),
        ("<line number='1' hits='1' condition-coverage=50% (1/2)/>", stray),
        (
            "<!-- a\n<line number='1' hits='0'/><!-- b -->",
            "line 26003: the XML is malformed: the comment isn't closed",
        ),
        (
            "<a b='c/><line number=\"1\" hits=\"0\"/><a b=c'/>",
            "line 26003: the XML is malformed: `<a` has no `>`",
        ),
        ("a & b\n\n", "line 26003: the XML is malformed: a `&` isn't written `&amp;`"),
        ("<!x>", "line 26003: the XML is malformed or cut off: `<!` starts no comment"),
        ("<![CDATA[", "line 26003: the XML is cut off, or the CDATA section"),
        ("<class filename='a&b.c'/>", "line 26003: `filename` of `<class>` has a `&`"),
        ("</class>", "line 26003: the XML is malformed: expected `</lines>`, but `</class>`"),
    ] {
        let report = cobertura().replace(class, &format!("{class}{fault}\n</later>"));
        summary(&report, "4").exits(2).says(expected);
    }
    for (fault, expected) in
        [("<!-- ", "the comment"), ("<class filename='a.c/>", "a quote in the tag")]
    {
        let report = format!("<coverage>\n\n{fault}\n<class/>\n</coverage>\n");
        summary(&report, "4").exits(2).says(&format!("line 3: the XML is cut off, or {expected}"));
    }
    let endless = format!("<coverage>\n<!-- {}", "<class/>\n".repeat(2 << 20));
    summary(&endless, "4").exits(2).says("line 2: what starts here is longer than 16 MiB");
    let prolog = format!("<!--{}-->\n", " ".repeat((1 << 20) - 8)).repeat(17);
    summary(&(prolog + &cobertura()), "4").exits(2).says("line 17: the first 16 MiB");
    summary(&(cobertura() + "</coverage>"), "4")
        .exits(2)
        .says("`</coverage>` does not match any open tag");
    let report = llvm().replace("{\"filename\":\"é500.c\"", "{\"filename\":500");
    summary(&report[..report.len() - 9], "4").exits(2).says("line 502: invalid type");
}
