//! `covkeeper history`.

use crate::patch::source;
use crate::support::*;

/// A commit for each count of covered lines, oldest first, none of them saved yet.
fn project(counts: &[u32]) -> (Project, Vec<String>) {
    let project =
        Project::with(&[("src/a.c", &source(1..=10)), ("gen/b.c", ""), (".gitignore", "*.info\n")]);
    project.write(".covkeeper.yml", "reports: c.info\nexclude: gen\n");
    let commit = |count: &u32| {
        project.write("count", count.to_string());
        project.commit()
    };
    let commits = counts.iter().map(commit).collect();
    publish(&project);
    (project, commits)
}

fn save(project: &Project, commit: &str) {
    project.git(&["checkout", "-q", commit]);
    let covered = project.read("count").parse().unwrap();
    project.write("c.info", ratio("src/a.c", covered, 10) + &ratio("gen/b.c", 0, 5));
    project.run(&["baseline", "save", "--push", "--keep", "1"]).exits(0);
}

#[test]
fn the_figures_outlive_pruning_and_come_in_the_order_of_ancestry() {
    let (project, mut commits) = project(&[2, 5, 4, 9]);
    [1, 3, 0, 2, 3].iter().for_each(|&at| save(&project, &commits[at]));
    commits.reverse();
    let shallow = Project::new();
    shallow.git(&["clone", "-q", "--depth=1", &remote_url(&project), "."]);
    for clone in [&project, &shallow] {
        let history = clone.run(&["history", "--format", "json"]).exits(0).json();
        assert_eq!(each(&history["commits"], "commit"), commits);
        let newest = &history["commits"][0];
        assert_eq!(
            (figures(&newest["totals"]), each(&newest["directories"], "path")),
            ("lines 9/10".to_owned(), vec!["src".to_owned()])
        );
        clone.run(&["history"]).exits(0).prints("Total   90.0%   +70.0  ▁▄▃█");
    }
    project.git(&["checkout", "-q", &commits[2]]);
    assert_eq!(
        each(&project.run(&["history", "--format", "json"]).json()["commits"], "commit"),
        commits[2..]
    );
}

#[test]
fn an_empty_history_says_how_to_start_one_and_a_damaged_one_costs_no_baseline() {
    let (project, commits) = project(&[2]);
    project.run(&["history"]).exits(0).says("baseline save");
    project.git(&["push", "-q", "origin", "HEAD:refs/covkeeper-history/default"]);
    project.run(&["history"]).exits(2).says("refs/covkeeper-history/default: it is damaged");
    save(&project, &commits[0]);
    project.run(&["baseline", "save", "--push"]).exits(0).says("not added to the history");
}
