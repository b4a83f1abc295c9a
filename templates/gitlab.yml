# A GitLab CI job that gates on the reports that earlier jobs kept as artifacts. To use it, see
# examples/gitlab-ci.yml. In a merge request's pipeline, covkeeper finds the base by itself.
covkeeper:
  stage: .post
  image:
    name: alpine:3.22
    entrypoint: [""]
  variables:
    COVKEEPER_REPOSITORY: https://github.com/OWNER/covkeeper
    COVKEEPER_VERSION: v0.1.0
    COVKEEPER_ARGUMENTS: ""
  # The project's own `default:` is meant for another image.
  inherit:
    default: [tags]
  # Two pipelines of one branch must not both create the note.
  resource_group: $CI_JOB_NAME_SLUG-$CI_COMMIT_REF_SLUG
  # The tests must run in the same pipelines.
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_PIPELINE_SOURCE == "external_pull_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  # After failed tests too, so that an earlier green note doesn't stay.
  when: always
  script:
    - command -v git >/dev/null || apk add --no-cache ca-certificates git
    - |
      if ! binary=$(command -v covkeeper); then
        tool=$(mktemp -d)
        git -c advice.detachedHead=false clone --quiet --depth 1 --branch "$COVKEEPER_VERSION" "$COVKEEPER_REPOSITORY" "$tool"
        GITHUB_OUTPUT=$tool/outputs sh "$tool/action/install.sh"
        binary=$(sed -n 's/^binary=//p' "$tool/outputs")
      fi
    # In an image with its own user, the checkout is another's.
    - |
      count=${GIT_CONFIG_COUNT:-0}
      export "GIT_CONFIG_KEY_$count=safe.directory" "GIT_CONFIG_VALUE_$count=$PWD" GIT_CONFIG_COUNT=$((count + 1))
    # The note needs GITLAB_TOKEN: a masked variable that holds an access token with the `api` scope.
    - |
      set -f
      "$binary" check ${GITLAB_TOKEN:+--comment=always} $COVKEEPER_ARGUMENTS \
        --output gitlab=covkeeper-quality.json --output junit=covkeeper-junit.xml --output html=covkeeper.html
  artifacts:
    when: always
    paths: [covkeeper.html]
    reports:
      codequality: covkeeper-quality.json
      junit: covkeeper-junit.xml
