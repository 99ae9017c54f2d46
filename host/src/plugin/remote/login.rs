//! Logins from Docker's config and its credential helpers.

use std::collections::BTreeMap;
use std::env;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, ensure};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use serde::Deserialize;

use super::reference::DOCKER_HUB;
use crate::model::text;
use crate::store::files;

/// The name under which Docker keeps the login for Docker Hub.
const DOCKER_HUB_KEY: &str = "https://index.docker.io/v1/";
/// The user that a helper names when its secret is an identity token.
const TOKEN_USER: &str = "<token>";
const MAX_COMPLAINT_BYTES: usize = 500;

pub enum Login {
    Password {
        user: String,
        password: String,
    },
    /// An OAuth 2 refresh token, which only a token server takes.
    IdentityToken(String),
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct DockerConfig {
    auths: Option<BTreeMap<String, StoredLogin>>,
    creds_store: Option<String>,
    cred_helpers: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
struct StoredLogin {
    /// `USER:PASSWORD` in base64.
    auth: Option<String>,
    username: Option<String>,
    password: Option<String>,
    identitytoken: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct HelperAnswer {
    username: String,
    secret: String,
}

impl Login {
    /// As in Docker, a helper comes before a login in the file. The error says why there is none.
    pub fn find(registry: &str) -> Result<Self> {
        let config = DockerConfig::read()?;
        let key = if registry == DOCKER_HUB { DOCKER_HUB_KEY } else { registry };
        let stored = config.stored(key).and_then(StoredLogin::login);
        match config.helper(key) {
            Some(helper) => ask_helper(helper, key).or_else(|error| stored.ok_or(error)),
            None => stored.context("Docker's config has none that can be read"),
        }
    }
}

impl DockerConfig {
    fn read() -> Result<Self> {
        let chosen = env::var_os("DOCKER_CONFIG").filter(|folder| !folder.is_empty()).map(PathBuf::from);
        let folder = chosen
            .or_else(|| Some(crate::platform::account::home_folder()?.join(".docker")))
            .context("there is no home folder")?;
        let path = folder.join("config.json");
        let Some(json) = files::read_text(&path)? else { return Ok(Self::default()) };
        // The parser's own message could quote a secret.
        serde_json::from_str(text::without_bom(&json))
            .map_err(|error| anyhow!("{} is wrong at line {}", path.display(), error.line()))
    }

    /// The registry's own helper, else that for all. An empty name stands for none.
    fn helper(&self, key: &str) -> Option<&str> {
        let own = self.cred_helpers.as_ref().and_then(|helpers| helpers.get(key));
        own.or(self.creds_store.as_ref()).map(String::as_str).filter(|name| !name.is_empty())
    }

    fn stored(&self, key: &str) -> Option<&StoredLogin> {
        let auths = self.auths.as_ref()?;
        let same_host = || auths.iter().find(|(other, _)| host_of(other) == host_of(key));
        auths.get(key).or_else(|| same_host().map(|(_, stored)| stored))
    }
}

impl StoredLogin {
    fn login(&self) -> Option<Login> {
        let filled = |field: &Option<String>| field.clone().filter(|text| !text.is_empty());
        if let Some(token) = filled(&self.identitytoken) {
            return Some(Login::IdentityToken(token));
        }
        let Some(auth) = filled(&self.auth) else {
            return Some(Login::Password { user: filled(&self.username)?, password: filled(&self.password)? });
        };
        let decoded = String::from_utf8(BASE64_STANDARD_NO_PAD.decode(auth.trim_end_matches('=')).ok()?).ok()?;
        let (user, password) = decoded.split_once(':')?;
        Some(Login::Password { user: user.into(), password: password.into() })
    }
}

/// Older clients keep a login under a URL, and Docker Hub goes by several names.
fn host_of(key: &str) -> &str {
    let host = key.split_once("://").map_or(key, |(_, rest)| rest.split('/').next().unwrap_or(rest));
    if matches!(host, "index.docker.io" | "registry-1.docker.io") { DOCKER_HUB } else { host }
}

fn ask_helper(name: &str, key: &str) -> Result<Login> {
    let program = format!("docker-credential-{name}");
    let mut command = Command::new(&program);
    command.arg("get").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut helper =
        command.spawn().with_context(|| format!("Docker's credential helper cannot be started: {program}"))?;
    // A helper that ends without reading says why in its output.
    let _ = helper.stdin.take().map(|mut input| input.write_all(key.as_bytes()));
    let output = helper.wait_with_output()?;
    let said =
        || text::clean(&String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()), MAX_COMPLAINT_BYTES);
    ensure!(output.status.success(), "{program} says: {}", said());

    let answer = serde_json::from_slice::<HelperAnswer>(&output.stdout).ok().filter(|it| !it.secret.is_empty());
    let HelperAnswer { username, secret } = answer.with_context(|| format!("{program} gave none"))?;
    if username == TOKEN_USER {
        return Ok(Login::IdentityToken(secret));
    }
    Ok(Login::Password { user: username, password: secret })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_login_is_found_for_its_own_host_and_port_only() {
        let json = r#"{"auths": {"https://example.com/v1/": {}, "localhost:5000": {}, "docker.io": {}}}"#;
        let config: DockerConfig = serde_json::from_str(json).unwrap();
        assert!(["example.com", "localhost:5000", DOCKER_HUB_KEY].iter().all(|key| config.stored(key).is_some()));
        assert!(["example.com:5000", "a.example.com", "localhost"].iter().all(|key| config.stored(key).is_none()));
    }
}
