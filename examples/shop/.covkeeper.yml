version: 1
reports: coverage.info
exclude: ["tests/**"]

rules:
  - name: core
    paths: src/core
    lines: 75
    functions: 75
    require:
      - Cart::add
      - Cart::total
      - Money::operator==

  - name: every directory
    per: directory
    lines: 60
    severity: warning
