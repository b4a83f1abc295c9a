# As .gitlab-ci.yml. The template adds the job `covkeeper`.
include:
  - remote: https://raw.githubusercontent.com/OWNER/covkeeper/v0.1.0/templates/gitlab.yml

test:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "external_pull_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - make coverage # your tests; they write coverage.info
  artifacts:
    paths: [coverage.info]

covkeeper:
  # Without these two it runs last, after any deployment.
  stage: test
  needs: [test]
  variables:
    COVKEEPER_ARGUMENTS: coverage.info
