# For code in which every function and condition must be shown to run.
# MC/DC by function needs GCC 14's -fcondition-coverage and lcov 2.3 or later.
version: 1
reports: ["coverage.info"]

exclude: {tests: true}

rules:
  - name: every function
    paths: src
    per: function
    lines: 100
    branches: 100
    mcdc: 100
    # A file that was never built into the tests is in no figure, so it must fail by itself.
    unmeasured: error

patch:
  lines: 100
  unmeasured: error

# A change that loosens this policy fails, until a maintainer gives its pull request this label.
# The label also lets through a change that misses a limit.
weakening: error
override: {label: coverage-reviewed}

# An exception needs a reason and, best, a last day. It stays visible in every report.
waivers:
  - path: src/io/legacy.cpp
    reason: Not part of the certified build
    until: 2099-12-31
