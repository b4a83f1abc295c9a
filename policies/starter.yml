# A first gate: one floor for the whole project, a nudge for each directory, and tested new code.
version: 1

# Read when the command names no report. Each entry must match a file.
reports: ["coverage.info"]

# Test files, by each language's convention. Add `paths` for code that isn't yours to test.
exclude: {tests: true}

rules:
  - name: project
    lines: 70

  # A warning is shown but never fails the gate.
  - name: every directory
    per: directory
    lines: 50
    severity: warning

# New code. Up to three uncovered lines pass anyway.
patch:
  lines: {min: 80, grace: 3}
  # A file that no test loads is in no report, and so in no percentage.
  unmeasured: error
  # Code that this build leaves out, as for another platform, is only pointed out.
  unmeasured_code: warning

# A change that loosens this policy fails, until a maintainer gives its pull request this label.
# The label also lets through a change that misses a limit.
weakening: error
override: {label: coverage-reviewed}
