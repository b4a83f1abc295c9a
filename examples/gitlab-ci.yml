# As .gitlab-ci.yml. In a merge request's pipeline, covkeeper finds the base from GitLab's variables.
coverage:
  image: rust:1.95
  # Two pipelines of one branch must not both create the note.
  resource_group: coverage-$CI_COMMIT_REF_SLUG
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  script:
    - cargo install --locked --git https://github.com/OWNER/covkeeper covkeeper
    - make coverage # your tests; they write coverage.info
    # The note needs GITLAB_TOKEN: a masked variable that holds an access token with the `api` scope.
    - covkeeper check coverage.info --comment --output gitlab=code-quality.json --output junit=gate.xml --output html=coverage.html
  artifacts:
    when: always
    paths: [coverage.html]
    reports:
      codequality: code-quality.json
      junit: gate.xml
