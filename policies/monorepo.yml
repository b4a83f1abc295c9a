# For several languages in one repository. Formats are detected.
version: 1

# Each entry must match, so a suite that didn't run fails the gate.
reports:
  - {path: web/coverage/lcov.info, root: web} # its relative paths start in `web`
  - api/coverage.out
  - engine/build/coverage.info

exclude: {tests: true}

rules:
  - name: web
    paths: web
    lines: 80

  # Go's own figure counts statements.
  - name: api
    paths: api
    statements: 70

  - name: engine
    paths: engine
    per: directory
    depth: 2
    lines: 60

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
