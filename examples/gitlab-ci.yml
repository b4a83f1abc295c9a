# As .gitlab-ci.yml. The template adds the job `covkeeper`, which runs after the others.
include:
  - remote: https://raw.githubusercontent.com/OWNER/covkeeper/v0.1.0/templates/gitlab.yml

test:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - make coverage # your tests; they write coverage.info
  artifacts:
    paths: [coverage.info]

covkeeper:
  variables:
    COVKEEPER_ARGUMENTS: coverage.info
