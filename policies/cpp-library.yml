# For a C++ library whose public API must stay tested. The names are those of examples/shop.
version: 1
reports: ["coverage.info"]

exclude:
  tests: true
  # `LCOV_EXCL_*` and its kin, whichever tool wrote the report.
  markers: true
  # Every call that can throw has a branch that no test will take.
  exception_branches: true

rules:
  - name: library
    paths: ["src/**", "include/**"]
    lines: 75
    branches: 55

  # Each of these fails if it never runs, is renamed, or is no longer compiled.
  - name: public API
    require:
      - Cart::add # every overload
      - "Money total() const" # or one, as the header declares it
      - function: parse_cents
        lines: 70 # of its own body
      - function: Stack::push
        instances: all # every instance of the template

patch:
  lines: {min: 90, grace: 2}
  functions: 100
  # A file that no test loads is in no report, and so in no percentage.
  unmeasured: error
  # Code that this build leaves out, as for another platform, is only pointed out.
  unmeasured_code: warning

# A change that loosens this policy fails, until a maintainer gives its pull request this label.
# The label also lets through a change that misses a limit.
weakening: error
override: {label: coverage-reviewed}
