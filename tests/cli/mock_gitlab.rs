//! A GitLab on loopback, after <https://docs.gitlab.com/api/notes/> and its pages on pagination.

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use wiremock::{MockServer, Request, ResponseTemplate};

use crate::mock_github::{Fault, HEAD, page, refusal, serve};
use crate::support::{Project, Run};

const TOKEN: &str = "glpat-never-to-be-printed";
pub const BOT: u64 = 11;
/// GitLab's pages can be shorter than was asked for.
const PAGE: usize = 37;

#[derive(Default)]
pub struct State {
    /// Oldest first.
    pub notes: Vec<Value>,
    pub faults: Vec<Fault>,
    pub head: String,
    pub labels: Vec<&'static str>,
}

impl State {
    pub fn add(&mut self, author: u64, body: &str) {
        let id = self.notes.len() + 1;
        self.notes.push(json!({"id": id, "author": {"id": author}, "body": body, "system": false}));
    }

    fn answer(&mut self, request: &Request) -> ResponseTemplate {
        let reply = |status, body: Value| ResponseTemplate::new(status).set_body_json(body);
        if request.headers.get("private-token").is_none_or(|token| token != TOKEN) {
            return refusal(401, "401 Unauthorized");
        }
        let sent = request.body_json::<Value>().unwrap_or_default();
        if !sent.is_null() {
            assert_eq!(request.headers["content-type"], "application/json");
            let is_command = |line: &str| line.starts_with('/');
            assert!(!sent["body"].as_str().unwrap().lines().any(is_command));
        }
        let path = request.url.path().trim_start_matches("/api/v4");
        let path = path.trim_start_matches("/projects/5/merge_requests/7");
        let id = path.strip_prefix("/notes/").map(|id| id.parse::<u64>().unwrap());
        match (request.method.as_str(), path, id) {
            ("GET", "/user", _) => reply(200, json!({"id": BOT})),
            ("GET", "", _) => reply(200, json!({"sha": self.head, "labels": self.labels})),
            ("GET", "/notes", _) => {
                let mut notes = self.notes.clone();
                if !request.url.query().unwrap().contains("sort=asc") {
                    notes.reverse();
                }
                page(request, &notes, PAGE)
            }
            ("POST", "/notes", _) => {
                self.add(BOT, sent["body"].as_str().unwrap());
                reply(201, json!({}))
            }
            ("PUT", _, Some(id)) => {
                let note = self.notes.iter_mut().find(|note| note["id"] == id).unwrap();
                assert_eq!(note["author"]["id"], BOT);
                note["body"] = sent["body"].clone();
                reply(200, json!({}))
            }
            ("DELETE", _, Some(id)) => {
                self.notes.retain(|note| note["id"] != id);
                ResponseTemplate::new(204)
            }
            _ => refusal(404, "404 Not found"),
        }
    }
}

/// The pipeline of merge request 7, which runs in a fork.
pub struct Pipeline {
    pub project: Project,
    pub variables: Vec<(&'static str, String)>,
    state: Arc<Mutex<State>>,
    server: (MockServer, tokio::runtime::Runtime),
}

impl Pipeline {
    pub fn new(project: Project) -> Pipeline {
        let state = Arc::new(Mutex::new(State { head: HEAD.to_owned(), ..State::default() }));
        let shared = state.clone();
        let server = serve(move |request: &Request| {
            let mut state = shared.lock().unwrap();
            let fault = state.faults.iter().position(|own| own.method == request.method.as_str());
            let Some(fault) = fault.map(|at| state.faults.remove(at)) else {
                return state.answer(request);
            };
            if fault.takes_effect {
                state.answer(request);
            }
            fault.reply
        });
        Pipeline { project, variables: Vec::new(), state, server }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn fail_once(&self, method: &'static str, reply: ResponseTemplate, takes_effect: bool) {
        self.state().faults.push(Fault { method, reply, takes_effect });
    }

    pub fn bodies(&self) -> Vec<String> {
        self.state().notes.iter().map(|note| note["body"].as_str().unwrap().to_owned()).collect()
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        let mut command = self.project.command(arguments);
        command.env("CI_API_V4_URL", format!("{}/api/v4", self.server.0.uri())).envs([
            ("GITLAB_CI", "true"),
            ("GITLAB_TOKEN", TOKEN),
            ("CI_COMMIT_SHA", HEAD),
            ("CI_PROJECT_ID", "6"),
            ("CI_PROJECT_URL", "https://git.example/fork/shop"),
            ("CI_PIPELINE_SOURCE", "merge_request_event"),
            ("CI_MERGE_REQUEST_IID", "7"),
            ("CI_MERGE_REQUEST_PROJECT_ID", "5"),
            ("CI_MERGE_REQUEST_SOURCE_PROJECT_ID", "6"),
        ]);
        let run = Run::of(command.envs(self.variables.iter().cloned()));
        assert!(!run.stdout.contains(TOKEN) && !run.stderr.contains(TOKEN));
        run
    }
}
