# A first gate: one floor for the whole project, and a nudge for each directory.
version: 1

# Read when the command names no report. Each entry must match a file.
reports: ["coverage.info"]

# Code that isn't yours to test, and the tests themselves.
exclude: ["tests/**"]

rules:
  - name: project
    lines: 70

  # A warning is shown but never fails the gate.
  - name: every directory
    per: directory
    lines: 50
    severity: warning
