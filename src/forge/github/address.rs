//! Finds a repository on GitHub from the addresses that another CI service gives.
//!
//! `GITHUB_API_URL` and `GITHUB_SERVER_URL` take precedence. Without the first, the token goes only
//! to a server that is recognisably GitHub's, and never over the network unencrypted.

use reqwest::Url;

use super::api;
use crate::forge::host::Host;
use crate::forge::variables::Variables;

/// From `https://HOST/OWNER/NAME/pull/7`. Other hosts have other words for `pull`.
pub fn host_of_pull_request(url: &str, variables: Variables<'_>) -> Option<Host> {
    let (repository, _) = url.rsplit_once("/pull/")?;
    host(repository, true, variables)
}

pub fn host_of_clone(url: &str, variables: Variables<'_>) -> Option<Host> {
    host(url, false, variables)
}

/// `owner/name`, in lower case.
pub fn repository_of(url: &str) -> Option<String> {
    Some(parse(url)?.1.to_lowercase())
}

fn host(url: &str, is_github: bool, variables: Variables<'_>) -> Option<Host> {
    let (server, repository) = parse(url)?;
    let server = variables("GITHUB_SERVER_URL").unwrap_or(server);
    let server = server.trim_end_matches('/');
    let api_url = match variables("GITHUB_API_URL") {
        Some(given) => given,
        None if !is_private(server) => return None,
        None if server.ends_with("://github.com") => "https://api.github.com".to_owned(),
        None if server.ends_with(".ghe.com") => server.replacen("://", "://api.", 1),
        None if is_github => format!("{server}/api/v3"),
        None => return None,
    };
    Some(api::host(&api_url, server, &repository))
}

fn is_private(server: &str) -> bool {
    Url::parse(server).is_ok_and(|url| {
        url.scheme() == "https" || matches!(url.host_str(), Some("localhost" | "127.0.0.1"))
    })
}

/// The server's web address, without any password, and `owner/name`.
fn parse(url: &str) -> Option<(String, String)> {
    let url = url.trim();
    let url = match url.split_once(':') {
        Some((server, path)) if !path.starts_with("//") => format!("ssh://{server}/{path}"),
        _ => url.to_owned(),
    };
    let url = Url::parse(&url).ok()?;
    let server = match url.scheme() {
        "http" | "https" => url.origin().ascii_serialization(),
        _ => format!("https://{}", url.host_str()?.trim_start_matches("ssh.")),
    };
    let repository = url.path().trim_matches('/');
    let repository = repository.strip_suffix(".git").unwrap_or(repository);
    let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c));
    let (owner, name) = repository.split_once('/')?;
    (is_name(owner) && is_name(name)).then(|| (server, repository.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses(host: Option<Host>) -> String {
        host.map(|host| format!("{}{} {}", host.api_url, host.route, host.web_url.unwrap()))
            .unwrap_or_default()
    }

    #[test]
    fn every_spelling_of_a_clone_address_is_one_repository() {
        for url in [
            "git@github.com:acme/shop.js.git",
            "ssh://git@ssh.github.com:443/acme/shop.js",
            "git://github.com/acme/shop.js.git",
            "https://user:secret@GitHub.com/acme/shop.js.git/",
        ] {
            assert_eq!(
                addresses(host_of_clone(url, &|_| None)),
                "https://api.github.com/repos/acme/shop.js https://github.com/acme/shop.js"
            );
        }
    }

    #[test]
    fn a_server_that_may_not_be_githubs_is_no_host() {
        for url in ["git@git.example:acme/shop.git", "https://notgithub.com/a/b", "/srv/shop", ""] {
            assert_eq!(addresses(host_of_clone(url, &|_| None)), "");
        }
        for url in ["https://git.example/a/b/pull-requests/7", "http://git.example/a/b/pull/7"] {
            assert_eq!(addresses(host_of_pull_request(url, &|_| None)), "");
        }
    }

    #[test]
    fn a_pull_requests_address_gives_an_enterprises_api() {
        let of = |server: &str| {
            addresses(host_of_pull_request(&format!("https://{server}/a/b/pull/7"), &|_| None))
        };
        assert_eq!(
            of("git.example"),
            "https://git.example/api/v3/repos/a/b https://git.example/a/b"
        );
        assert_eq!(of("x.ghe.com"), "https://api.x.ghe.com/repos/a/b https://x.ghe.com/a/b");
    }
}
