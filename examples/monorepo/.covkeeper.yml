version: 1

# In a repository of its own, add the workflow to each suite's inputs too.
suites:
  till:
    reports: artifacts/till/*.gcov.json.gz
    inputs: [packages/till, shared, Makefile]
    carry: true
  billing:
    reports: [{path: artifacts/billing/lcov.info, root: packages/billing}]
    inputs: [packages/billing, shared, Makefile]
    carry: true

exclude: {tests: true}

rules:
  - {name: till, paths: packages/till, suites: [till], lines: 80}
  - {name: billing, paths: packages/billing, suites: [billing], lines: 80}
  - {name: no losses, lines: {max_lost: 0}}

patch: {lines: 80}
baseline: {flaky: 10}
