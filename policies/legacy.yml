# For a large code base with little coverage: ask nothing of old code, but never let it get worse.
version: 1
reports: ["coverage.info"]
exclude: {tests: true}

# New code must be tested. Up to three uncovered lines pass anyway, so small fixes stay small.
patch:
  lines: {min: 80, grace: 3}
  # A file that no test loads is in no report, and so in no percentage.
  unmeasured: error
  # Code that this build leaves out, as for another platform, is only pointed out.
  unmeasured_code: warning

rules:
  # `covkeeper ratchet` raises this floor as tests are added.
  - name: floor
    lines: 20

  # These need a stored baseline: set `save-baseline: true` in the action.
  - name: no regressions
    lines: {max_drop: 0.1}
    functions: {max_lost: 0}

# A change that loosens this policy fails, until a maintainer gives its pull request this label.
# The label also lets through a change that misses a limit.
weakening: error
override: {label: coverage-reviewed}
