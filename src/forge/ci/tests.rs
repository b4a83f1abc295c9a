use super::*;
use crate::forge::run::{Base, PullRequest};

/// `environment` is `NAME=VALUE` pairs between spaces.
fn event(environment: &str) -> Option<Event> {
    let variables = |name: &str| {
        let mut pairs = environment.split(' ').filter_map(|pair| pair.split_once('='));
        pairs.find(|(key, _)| *key == name).map(|(_, value)| value.to_owned())
    };
    describe(&variables).map(|run| run.event)
}

#[test]
fn every_services_pull_request_is_recognised() {
    let main = |commit: Option<&str>| Base::Target {
        branch: Some("main".to_owned()),
        commit: commit.map(str::to_owned),
    };
    for (environment, head, base) in [
        (
            "GITLAB_CI=true CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_DIFF_BASE_SHA=b",
            None,
            Base::Commit("b".to_owned()),
        ),
        ("GITLAB_CI=true CI_MERGE_REQUEST_IID=7", None, Base::Untold),
        (
            "GITLAB_CI=true CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_EVENT_TYPE=merge_train \
             CI_MERGE_REQUEST_DIFF_BASE_SHA=b CI_MERGE_REQUEST_TARGET_BRANCH_SHA=f",
            None,
            Base::Commit("f".to_owned()),
        ),
        (
            "GITLAB_CI=true CI_EXTERNAL_PULL_REQUEST_IID=7 CI_EXTERNAL_PULL_REQUEST_SOURCE_BRANCH_SHA=a \
             CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_NAME=main CI_EXTERNAL_PULL_REQUEST_TARGET_BRANCH_SHA=b",
            Some("a"),
            main(Some("b")),
        ),
        (
            "TF_BUILD=True BUILD_REASON=PullRequest SYSTEM_PULLREQUEST_PULLREQUESTID=991 SYSTEM_PULLREQUEST_PULLREQUESTNUMBER=7 \
             SYSTEM_PULLREQUEST_SOURCECOMMITID=a SYSTEM_PULLREQUEST_TARGETBRANCH=refs/heads/main",
            Some("a"),
            main(None),
        ),
        (
            "BITBUCKET_BUILD_NUMBER=1 BITBUCKET_PR_ID=7 BITBUCKET_COMMIT=a BITBUCKET_PR_DESTINATION_BRANCH=main \
             BITBUCKET_PR_DESTINATION_COMMIT=b",
            Some("a"),
            main(Some("b")),
        ),
        (
            "CIRCLECI=true CIRCLE_PULL_REQUEST=https://example.invalid/o/r/pull/7 CIRCLE_SHA1=a",
            Some("a"),
            Base::Untold,
        ),
        (
            "BUILDKITE=true BUILDKITE_PULL_REQUEST=7 BUILDKITE_COMMIT=HEAD BUILDKITE_PULL_REQUEST_BASE_BRANCH=main",
            None,
            main(None),
        ),
        ("JENKINS_URL=x CHANGE_ID=7 CHANGE_TARGET=main GIT_COMMIT=c", None, main(None)),
        (
            "JENKINS_URL=x ghprbPullId=7 ghprbTargetBranch=main ghprbActualCommit=a",
            Some("a"),
            main(None),
        ),
    ] {
        let expected = PullRequest {
            number: Some(7),
            head: head.map(str::to_owned),
            base,
            runs_on_base: false,
        };
        assert_eq!(event(environment), Some(Event::PullRequest(expected)), "{environment}");
    }
}

#[test]
fn a_run_has_no_pull_request_only_if_the_service_says_so() {
    for environment in [
        "GITHUB_ACTIONS=true GITHUB_EVENT_NAME=push",
        "FORGEJO_ACTIONS=true FORGEJO_EVENT_NAME=push",
        "GITLAB_CI=true CI_PIPELINE_SOURCE=push",
        "TF_BUILD=True BUILD_REASON=IndividualCI",
        "BITBUCKET_BUILD_NUMBER=1",
        "CIRCLECI=true CIRCLE_BRANCH=main",
        "BUILDKITE=true BUILDKITE_PULL_REQUEST=false",
        "JENKINS_URL=x BRANCH_NAME=main",
        "JENKINS_URL=x GIT_BRANCH=origin/main",
    ] {
        assert_eq!(event(environment), Some(Event::NoPullRequest), "{environment}");
    }
    for environment in [
        "CI=1",
        "TEAMCITY_VERSION=2026.1",
        "TF_BUILD=True",
        "CIRCLECI=true CIRCLE_BRANCH=topic",
        "BUILDKITE=true",
        "JENKINS_URL=x GIT_BRANCH=origin/topic",
        "GITLAB_CI=true CI_PIPELINE_SOURCE=push CI_COMMIT_BRANCH=topic CI_OPEN_MERGE_REQUESTS=o/r!7",
    ] {
        assert_eq!(event(environment), Some(Event::Untold), "{environment}");
    }
    for environment in ["GITHUB_ACTIONS=true", "GITEA_ACTIONS=true GITHUB_EVENT_NAME=issue_comment"]
    {
        assert!(matches!(event(environment), Some(Event::Unreadable(_))), "{environment}");
    }
    let dispatched =
        "GITHUB_ACTIONS=true GITHUB_EVENT_NAME=workflow_dispatch GITHUB_REF=refs/pull/7/head";
    assert_eq!(event(dispatched), Some(Event::PullRequest(PullRequest::default())));
    assert_eq!([event(""), event("CI=false")], [None, None]);
}
