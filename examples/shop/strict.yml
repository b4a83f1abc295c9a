# A policy that this project does not meet, to show what a failure looks like.
version: 1
reports: coverage.info
exclude: ["tests/**"]

rules:
  - name: core
    paths: src/core
    lines: 85
    require:
      - Cart::total
      - Cart::operator[]
      - Money::operator double

  - name: every directory
    per: directory
    lines: 60

  - name: headers
    paths: include
    lines: 80
