//! A GitHub on loopback that keeps comments, labels and statuses, pages them, and fails on request.

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::support::{Project, Run};

pub const TOKEN: &str = "ghs_never_to_be_printed";
pub const BOT: &str = "github-actions[bot]";
pub const HEAD: &str = "1111111111111111111111111111111111111111";
pub const MERGE: &str = "2222222222222222222222222222222222222222";
const PAGE: usize = 100;

pub struct Fault {
    pub method: &'static str,
    pub reply: ResponseTemplate,
    /// Whether the request takes effect although the reply says otherwise.
    pub takes_effect: bool,
}

#[derive(Default)]
pub struct State {
    pub comments: Vec<Value>,
    /// Each is used once, by the next request with its method.
    pub faults: Vec<Fault>,
    pub head: String,
    /// Whom the token posts as.
    pub login: String,
    pub requests: Vec<String>,
    pub labels: Vec<String>,
    pub is_fork: bool,
    /// Each with its `commit`.
    pub statuses: Vec<Value>,
}

impl State {
    pub fn add(&mut self, login: Option<&str>, body: &str) {
        let user = login.map(|login| json!({"login": login}));
        self.comments.push(json!({"id": self.comments.len() + 1, "user": user, "body": body}));
    }

    fn answer(&mut self, request: &Request) -> ResponseTemplate {
        let ok = |body: Value| ResponseTemplate::new(200).set_body_json(body);
        let base = json!({"repo": {"id": if self.is_fork { 1 } else { 42 }}});
        let pull =
            json!({"number": 7, "head": {"sha": self.head, "repo": {"id": 42}}, "base": base});
        let sent = request.body_json::<Value>().unwrap_or_default();
        let path =
            request.url.path().trim_start_matches("/api/v3").trim_start_matches("/repos/acme/shop");
        let id = path.strip_prefix("/issues/comments/").map(|id| id.parse::<u64>().unwrap());
        match (request.method.as_str(), path, id) {
            ("GET", "/pulls/7", _) => ok(pull),
            ("GET", "/pulls", _) => {
                ok(json!([{"number": 8, "head": {"sha": self.head, "repo": {"id": 1}}}, pull]))
            }
            ("GET", "/user", _) if !self.login.ends_with("[bot]") => {
                ok(json!({"login": self.login}))
            }
            ("POST", "/api/graphql", _) => ok(json!({"data": {"viewer": {"login": self.login}}})),
            ("GET", "/issues/7/comments", _) => page(request, &self.comments, PAGE),
            ("GET", "/issues/7/labels", _) => {
                let labels = self.labels.iter().map(|name| json!({"name": name}));
                page(request, &labels.collect::<Vec<_>>(), PAGE)
            }
            ("GET", _, _) if path.ends_with("/statuses") => page(request, &self.statuses, PAGE),
            ("GET", _, _) if path.starts_with("/commits/") => ok(json!([pull])),
            ("POST", _, _) if path.starts_with("/statuses/") => {
                let mut status = sent;
                status["commit"] = json!(path.trim_start_matches("/statuses/"));
                self.statuses.push(status);
                ResponseTemplate::new(201).set_body_json(json!({}))
            }
            ("POST", "/issues/7/comments", _) => {
                self.add(Some(&self.login.clone()), sent["body"].as_str().unwrap());
                ResponseTemplate::new(201).set_body_json(json!({}))
            }
            ("PATCH", _, Some(id)) => {
                self.comments.iter_mut().find(|comment| comment["id"] == id).unwrap()["body"] =
                    sent["body"].clone();
                ok(json!({}))
            }
            ("DELETE", _, Some(id)) => {
                self.comments.retain(|comment| comment["id"] != id);
                ResponseTemplate::new(204)
            }
            _ => refusal(403, "Resource not accessible by integration"),
        }
    }
}

/// The page that is asked for. The link to the next names a host that must not be followed.
pub fn page(request: &Request, items: &[Value], size: usize) -> ResponseTemplate {
    let asked = request.url.query_pairs().find(|(key, _)| key == "page");
    let page = asked.map_or(1, |(_, page)| page.parse().unwrap());
    let own: Vec<_> = items.iter().skip((page - 1) * size).take(size).collect();
    let reply = ResponseTemplate::new(200).set_body_json(own);
    let others = request.url.query().unwrap().split('&').filter(|pair| !pair.starts_with("page="));
    let query = others.collect::<Vec<_>>().join("&");
    let next = format!("<http://127.0.0.1:1/elsewhere?{query}&page={}>; rel=\"next\"", page + 1);
    if items.len() > page * size { reply.insert_header("link", next) } else { reply }
}

/// A server on loopback, and the runtime that it needs.
pub fn serve(respond: impl wiremock::Respond + 'static) -> (MockServer, tokio::runtime::Runtime) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let server = runtime.block_on(MockServer::builder().start());
    runtime.block_on(Mock::given(wiremock::matchers::any()).respond_with(respond).mount(&server));
    (server, runtime)
}

pub fn refusal(status: u16, message: &str) -> ResponseTemplate {
    ResponseTemplate::new(status).set_body_json(json!({"message": message}))
}

/// A workflow run in a project, with the variables and files that the runner provides.
pub struct Workflow {
    pub project: Project,
    pub event: (&'static str, Value),
    pub variables: Vec<(&'static str, String)>,
    state: Arc<Mutex<State>>,
    pub server: MockServer,
    _runtime: tokio::runtime::Runtime,
}

impl Workflow {
    pub fn new(project: Project) -> Workflow {
        let state = Arc::new(Mutex::new(State {
            head: HEAD.to_owned(),
            login: BOT.to_owned(),
            ..State::default()
        }));
        let shared = state.clone();
        let respond = move |request: &Request| {
            let mut state = shared.lock().unwrap();
            assert_eq!(request.headers["authorization"], format!("Bearer {TOKEN}"));
            state.requests.push(format!("{} {}", request.method, request.url));
            let fault =
                state.faults.iter().position(|fault| fault.method == request.method.as_str());
            let Some(fault) = fault.map(|at| state.faults.remove(at)) else {
                return state.answer(request);
            };
            if fault.takes_effect {
                state.answer(request);
            }
            fault.reply
        };
        let (server, runtime) = serve(respond);
        let event = (
            "pull_request",
            json!({"number": 7, "pull_request": {"number": 7, "head": {"sha": HEAD}}}),
        );
        Workflow { project, event, variables: Vec::new(), state, server, _runtime: runtime }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn fail_once(&self, method: &'static str, reply: ResponseTemplate, takes_effect: bool) {
        self.state().faults.push(Fault { method, reply, takes_effect });
    }

    pub fn bodies(&self) -> Vec<String> {
        self.state()
            .comments
            .iter()
            .map(|comment| comment["body"].as_str().unwrap().to_owned())
            .collect()
    }

    #[track_caller]
    pub fn comment(&self) -> String {
        let [only] = self.bodies().try_into().expect("exactly one comment");
        only
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        self.start(self.project.command(arguments))
    }

    pub fn start(&self, mut command: std::process::Command) -> Run {
        let files = [
            ("GITHUB_EVENT_PATH", "event.json"),
            ("GITHUB_OUTPUT", "output"),
            ("GITHUB_STEP_SUMMARY", "summary"),
        ];
        for (name, file) in files {
            self.project.write(
                &format!("../{file}"),
                if file == "event.json" { self.event.1.to_string() } else { String::new() },
            );
            command.env(name, self.project.root.with_file_name(file));
        }
        command
            .env("RUNNER_TEMP", self.project.root.parent().unwrap())
            .env("GITHUB_API_URL", format!("{}/api/v3", self.server.uri()));
        command.envs([
            ("CI", "true"),
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_EVENT_NAME", self.event.0),
            ("GITHUB_SERVER_URL", "https://git.example"),
            ("GITHUB_REPOSITORY", "acme/shop"),
            ("GITHUB_SHA", MERGE),
            ("GITHUB_TOKEN", TOKEN),
        ]);
        let run = Run::of(command.envs(self.variables.iter().cloned()));
        assert!(!run.stdout.contains(TOKEN) && !run.stderr.contains(TOKEN));
        run
    }

    pub fn output(&self, name: &str) -> String {
        let outputs = self.project.read("../output");
        let mut values =
            outputs.lines().filter_map(|line| line.strip_prefix(name)?.strip_prefix('='));
        values.next_back().unwrap_or_else(|| panic!("no {name} in {outputs}")).to_owned()
    }
}
