# covkeeper's own gate. `.ci/coverage.sh` writes the report.
version: 1
reports: target/coverage.info
# Test code, which the report leaves out.
exclude: [tests, fuzz, "src/**/tests.rs", src/fuzzing.rs]

patch:
  lines: {min: 85, grace: 5}

# Main has no baseline until its run ends, and that must not block a pull request.
baseline: {missing: warning, stale: warning}

rules:
  # Property tests and threads move a few lines from run to run.
  - name: everything
    lines: {min: 90, max_drop: 0.5}

  - name: every module
    per: directory
    depth: 2
    lines: 85

  # A gate that passes wrongly is worse than none.
  - name: the verdict
    paths: [src/gate, src/coverage]
    lines: 95
    functions: {max_lost: 0}
    require:
      - function: Figure::needed_for
        lines: 100
      - function: Verdict::conclude
        lines: 100
      - FileCoverage::merge
      - Waivers::apply
      - gate::missing::costs
