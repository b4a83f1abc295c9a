//! A host's REST API, with timeouts, rate limits obeyed, and only safe requests repeated.
//!
//! octocrab's own retries resend a POST, and its typed comment calls use the wrong method and
//! reject valid replies, so only its plain requests are used.

use std::cell::Cell;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use octocrab::Octocrab;
use reqwest::Method;
use reqwest::header::{CONTENT_TYPE, HeaderMap};
use serde_json::Value;

use super::host::{Api, Dialect};
use super::variables::variable;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(15);
/// All the waiting that one run may do. A gate must not hold a runner for an hour.
const LONGEST_WAIT: Duration = Duration::from_secs(75);
const ATTEMPTS: u32 = 3;
const MOST_PAGES: usize = 300;
/// A page of a hundred of GitHub's longest comments is less than half of this.
const LARGEST_REPLY: usize = 64 << 20;

#[derive(Debug)]
pub enum Failure {
    /// The host answered and did nothing.
    Refused {
        status: u16,
        message: String,
    },
    RateLimited(Duration),
    /// A server error or no answer: the request may or may not have taken effect.
    Uncertain {
        cause: String,
        timed_out: bool,
    },
}

impl Failure {
    pub fn uncertain(cause: impl Into<String>) -> Self {
        Failure::Uncertain { cause: cause.into(), timed_out: false }
    }
}

struct Reply {
    body: Value,
    /// The query of the next page.
    next: Option<String>,
}

enum Transport {
    GitHub(Box<Octocrab>),
    GitLab(reqwest::Client),
}

pub struct Client {
    transport: Transport,
    dialect: &'static Dialect,
    api_url: String,
    token: String,
    timeout: Duration,
    wait_left: Cell<Duration>,
    has_waited: Cell<bool>,
}

impl Client {
    /// reqwest honours `HTTPS_PROXY` and `NO_PROXY`, and trusts the system's and `SSL_CERT_FILE`'s roots.
    pub fn new(dialect: &'static Dialect, api_url: &str, token: &str) -> Result<Client, Failure> {
        // The alternative, aws-lc, takes minutes to build on every runner without a release.
        #[allow(deprecated)]
        rustls::crypto::ring::default_provider().install_default().ok();
        let mut http = reqwest::Client::builder();
        let extra_roots = ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"].into_iter().filter_map(variable);
        for bundle in extra_roots.filter_map(|path| std::fs::read(path).ok()) {
            http = http.tls_certs_merge(
                reqwest::Certificate::from_pem_bundle(&bundle).unwrap_or_default(),
            );
        }
        if api_url.starts_with("http://") {
            // Plain HTTP must work on a machine that has no roots at all.
            http = http.tls_certs_only([]);
        }
        let transport = match dialect.api {
            Api::GitHub => {
                let builder = Octocrab::builder().personal_token(token.to_owned());
                let builder = builder.base_uri(api_url).map_err(lost)?;
                let api = builder.build_with_reqwest(http.build().map_err(lost)?).map_err(lost)?;
                Transport::GitHub(Box::new(api))
            }
            // A redirect would take GitLab's own header, with the token, to any host.
            Api::GitLab => Transport::GitLab(
                http.redirect(reqwest::redirect::Policy::none())
                    .user_agent("covkeeper")
                    .build()
                    .map_err(lost)?,
            ),
        };
        let timeout = variable("COVKEEPER_HTTP_TIMEOUT")
            .and_then(|text| Duration::try_from_secs_f64(text.parse().ok()?).ok());
        Ok(Client {
            transport,
            dialect,
            api_url: api_url.to_owned(),
            token: token.to_owned(),
            timeout: timeout.unwrap_or(DEFAULT_TIMEOUT),
            wait_left: Cell::new(LONGEST_WAIT),
            has_waited: Cell::new(false),
        })
    }

    /// A client for the address without that ending.
    pub fn above(&self, ending: &str) -> Result<Client, Failure> {
        Client::new(self.dialect, self.api_url.trim_end_matches(ending), &self.token)
    }

    pub async fn get(&self, route: &str) -> Result<Value, Failure> {
        Ok(self.repeat(Method::GET, route, None).await?.body)
    }

    /// The items of every page that `keep` accepts.
    pub async fn list(
        &self,
        route: &str,
        query: &str,
        keep: impl Fn(&Value) -> bool,
    ) -> Result<Vec<Value>, Failure> {
        let (mut items, mut query) = (Vec::new(), format!("per_page=100{query}"));
        for _ in 0..MOST_PAGES {
            let reply = self.repeat(Method::GET, &format!("{route}?{query}"), None).await?;
            let Value::Array(page) = reply.body else {
                return Err(Failure::uncertain("the reply is not a list"));
            };
            items.extend(page.into_iter().filter(&keep));
            match reply.next {
                Some(next) if next != query => query = next,
                _ => return Ok(items),
            }
        }
        Err(Failure::uncertain(format!("the list has more than {MOST_PAGES} pages")))
    }

    pub async fn edit(&self, route: &str, body: &Value) -> Result<(), Failure> {
        let method = match self.dialect.api {
            Api::GitHub => Method::PATCH,
            Api::GitLab => Method::PUT,
        };
        self.repeat(method, route, Some(body)).await.map(drop)
    }

    /// For what does no harm if it is made twice.
    pub async fn post_repeatably(&self, route: &str, body: &Value) -> Result<(), Failure> {
        self.repeat(Method::POST, route, Some(body)).await.map(drop)
    }

    pub async fn delete(&self, route: &str) -> Result<(), Failure> {
        self.repeat(Method::DELETE, route, None).await.map(drop)
    }

    /// Never repeated after an uncertain failure: that is the caller's decision.
    pub async fn post(&self, route: &str, body: &Value) -> Result<Value, Failure> {
        Ok(self.within_rate_limit(Method::POST, route, Some(body)).await?.body)
    }

    /// Before the attempt after `attempt`; false if the run has waited long enough.
    async fn back_off(&self, attempt: u32) -> bool {
        attempt < ATTEMPTS && self.wait(Duration::from_millis(500) * attempt).await
    }

    pub fn take_has_waited(&self) -> bool {
        self.has_waited.take()
    }

    /// False, without waiting, if the run has waited long enough.
    pub async fn wait(&self, duration: Duration) -> bool {
        let Some(left) = self.wait_left.get().checked_sub(duration) else { return false };
        self.wait_left.set(left);
        self.has_waited.set(true);
        tokio::time::sleep(duration).await;
        true
    }

    async fn repeat(
        &self,
        method: Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<Reply, Failure> {
        let mut attempt = 1;
        loop {
            match self.within_rate_limit(method.clone(), route, body).await {
                // A timeout costs so much more than an error that it counts as two attempts.
                Err(Failure::Uncertain { timed_out, .. }) if self.back_off(attempt).await => {
                    attempt += 1 + u32::from(timed_out)
                }
                outcome => return outcome,
            }
        }
    }

    async fn within_rate_limit(
        &self,
        method: Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<Reply, Failure> {
        let mut attempt = 1;
        loop {
            let outcome =
                tokio::time::timeout(self.timeout, self.send(method.clone(), route, body)).await;
            let cause = format!("no answer within {} s", self.timeout.as_secs_f64());
            match outcome.unwrap_or(Err(Failure::Uncertain { cause, timed_out: true })) {
                Err(Failure::RateLimited(pause))
                    if attempt <= ATTEMPTS && self.wait(pause).await =>
                {
                    attempt += 1
                }
                outcome => return outcome,
            }
        }
    }

    async fn send(
        &self,
        method: Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<Reply, Failure> {
        let mut response = self.request(method, route, body).await?;
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(lost)? {
            bytes.extend_from_slice(&chunk);
            if bytes.len() > LARGEST_REPLY {
                return Err(Failure::uncertain("the reply is larger than 64 MiB"));
            }
        }
        let body: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let details =
            body["errors"].as_array().into_iter().flatten().map(|error| &error["message"]);
        let message = [&body["message"], &body["error"]]
            .into_iter()
            .chain(details)
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join("; ");
        match (status, rate_limit(status, &headers, &message)) {
            (200..300, _) => Ok(Reply { body, next: next_query(&headers) }),
            (_, Some(pause)) => Err(Failure::RateLimited(pause)),
            (500.., _) => {
                Err(Failure::uncertain(format!("{} answered {status}", self.dialect.name)))
            }
            _ => Err(Failure::Refused { status, message }),
        }
    }

    async fn request(
        &self,
        method: Method,
        route: &str,
        body: Option<&Value>,
    ) -> Result<reqwest::Response, Failure> {
        match &self.transport {
            Transport::GitHub(api) => {
                let response = match method {
                    Method::POST => api._post(route, body).await,
                    Method::PATCH => api._patch(route, body).await,
                    Method::DELETE => api._delete(route, body).await,
                    _ => api._get(route).await,
                };
                Ok(response.map_err(lost)?.map(reqwest::Body::wrap).into())
            }
            Transport::GitLab(http) => {
                let url = format!("{}{route}", self.api_url);
                let mut request = http.request(method, url).header("PRIVATE-TOKEN", &self.token);
                if let Some(body) = body {
                    request =
                        request.header(CONTENT_TYPE, "application/json").body(body.to_string());
                }
                request.send().await.map_err(lost)
            }
        }
    }
}

fn rate_limit(status: u16, headers: &HeaderMap, message: &str) -> Option<Duration> {
    let number = |name| headers.get(name)?.to_str().ok()?.trim().parse::<u64>().ok();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let reset = number("x-ratelimit-reset").filter(|_| number("x-ratelimit-remaining") == Some(0));
    let unspecified =
        (status == 429 || message.to_lowercase().contains("rate limit")).then_some(60);
    let seconds = number("retry-after")
        .or(reset.map(|reset| reset.saturating_sub(now).saturating_add(1)))
        .or(unspecified);
    seconds.filter(|_| matches!(status, 403 | 429)).map(Duration::from_secs)
}

/// Only the query is taken from the link, so that no reply can send the token elsewhere.
fn next_query(headers: &HeaderMap) -> Option<String> {
    let links = headers.get_all("link").iter().filter_map(|value| value.to_str().ok());
    let next =
        links.flat_map(|value| value.split('<')).find(|link| link.contains("rel=\"next\""))?;
    Some(next.split_once('>')?.0.split_once('?')?.1.to_owned())
}

/// The outer errors say only "service error", or hold a URL that may hold a password.
fn lost(error: impl std::error::Error + 'static) -> Failure {
    let error: &dyn std::error::Error = &error;
    let deepest = std::iter::successors(Some(error), |error| error.source()).last();
    Failure::uncertain(deepest.unwrap_or(error).to_string().lines().next().unwrap_or_default())
}
