# covkeeper's own gate. `.ci/coverage.sh` writes the report.
version: 1
reports: target/coverage.info

rules:
  - name: everything
    lines: 90

  - name: every module
    per: directory
    depth: 2
    lines: 85

  # A gate that passes wrongly is worse than none.
  - name: the verdict
    paths: [src/gate, src/coverage]
    lines: 95
    require:
      - function: Figure::needed_for
        lines: 100
      - function: Verdict::conclude
        lines: 100
      - FileCoverage::merge
      - gate::waiver::apply
