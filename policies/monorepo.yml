# For several languages in one repository. Formats are detected, and paths need no settings.
version: 1

# Each entry must match, so a suite that didn't run fails the gate.
reports:
  - web/coverage/lcov.info
  - api/coverage.out
  - engine/build/coverage.info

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
