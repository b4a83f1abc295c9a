# For a large code base with little coverage: ask nothing of old code, but never let it get worse.
version: 1
reports: ["coverage.info"]
exclude: ["tests/**"]

# New code must be tested. Up to three uncovered lines pass anyway, so small fixes stay small.
patch:
  lines: {min: 80, grace: 3}

rules:
  # `covkeeper ratchet` raises this floor as tests are added.
  - name: floor
    lines: 20

  # These need a stored baseline: set `save-baseline: true` in the action.
  - name: no regressions
    lines: {max_drop: 0.1}
    functions: {max_lost: 0}
