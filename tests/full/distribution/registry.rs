//! Debian's docker-registry on loopback, and oras to talk to it.

use std::fs;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use hookcell::model::Digest;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::servers::HttpServer;
use crate::harness::tools::{self, succeed};
use crate::harness::{Reply, World, scratch};

pub struct Registry {
    /// `localhost:PORT`
    pub host: String,
    /// That of the user `docker`, if the registry wants one.
    pub password: String,
    folder: TempDir,
    process: Child,
}

impl Registry {
    pub fn start() -> Self {
        Self::configured(|_, _| {})
    }

    /// The registry makes up a password for a file that is missing, and logs it.
    pub fn with_password() -> Self {
        Self::configured(|config, folder| {
            config["auth"]["htpasswd"] = json!({ "realm": "r", "path": folder.join("users") })
        })
    }

    pub fn configured(change: impl FnOnce(&mut Value, &Path)) -> Self {
        let folder = TempDir::new_in(scratch()).unwrap();
        let mut config = json!({
            "version": "0.1",
            "log": { "formatter": "json", "accesslog": { "disabled": true } },
            "storage": { "filesystem": { "rootdirectory": folder.path() } },
            "http": { "addr": "127.0.0.1:0" },
        });
        change(&mut config, folder.path());
        fs::write(folder.path().join("config.yml"), config.to_string()).unwrap();
        let mut command = Command::new(program());
        command.args(["serve", "config.yml"]).current_dir(&folder).env_clear().stderr(Stdio::piped());
        let mut registry =
            Self { host: String::new(), password: String::new(), process: command.spawn().unwrap(), folder };
        let mut log = BufReader::new(registry.process.stderr.take().unwrap());
        while registry.host.is_empty() {
            let line = log.by_ref().lines().next().expect("the registry ended").unwrap();
            let record: Value = serde_json::from_str(&line).expect(&line);
            registry.password += record["password"].as_str().unwrap_or_default();
            if let Some(port) = record["msg"].as_str().and_then(|it| it.strip_prefix("listening on 127.0.0.1:")) {
                registry.host = format!("localhost:{}", port.trim_end_matches(", tls"));
            }
        }
        std::thread::spawn(move || io::copy(&mut log, &mut io::sink()));
        registry
    }

    pub fn reference(&self, tag: &str) -> String {
        format!("{}/hooks/gate:{tag}", self.host)
    }

    pub fn address(&self, tag: &str) -> String {
        format!("oci://{}", self.reference(tag))
    }

    /// Pushes with oras, and returns the reference by digest.
    pub fn publish(&self, tag: &str, wasm: &[u8]) -> String {
        let publisher = World::new();
        publisher.write("gate.wasm", wasm);
        let pushed =
            oras(&publisher, &["push", &self.reference(tag), "gate.wasm:application/wasm", "--format", "json"]);
        pushed.json()["reference"].as_str().unwrap().into()
    }

    /// A server that stands for a registry with other habits. Unless `answer` does, this one answers each request.
    pub fn behind(
        &self,
        answer: impl Fn(&mut String, &mut dyn Write) -> Option<io::Result<()>> + Send + Sync + 'static,
    ) -> HttpServer {
        let host = self.host.replace("localhost", "127.0.0.1");
        HttpServer::start(move |request, client| {
            let mut request = request.replacen("\r\n", "\r\nconnection: close\r\n", 1);
            answer(&mut request, client).unwrap_or_else(|| {
                let mut server = TcpStream::connect(&host)?;
                server.write_all(request.as_bytes())?;
                io::copy(&mut server, client).map(drop)
            })
        })
    }

    /// Where the registry keeps a blob, for a test to damage.
    pub fn stored(&self, digest: &Digest) -> PathBuf {
        let digest = digest.to_string();
        self.folder.path().join(format!("docker/registry/v2/blobs/sha256/{}/{digest}/data", &digest[..2]))
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[track_caller]
pub fn oras(world: &World, arguments: &[&str]) -> Reply {
    succeed(world.command(tools::conda("oras=1.2.3").join("oras")).args(arguments))
}

/// Unpacked with package lists of its own, which takes no root and leaves the system alone.
fn program() -> PathBuf {
    let install = |folder: &Path| {
        fs::create_dir_all(folder.join("lists/partial")).unwrap();
        let script = r#"apt="apt-get -q -o Dir::State::Lists=$PWD/lists -o Dir::Cache=$PWD/cache"
            $apt update && $apt download docker-registry && dpkg-deb -x docker-registry_*.deb . && rm -r lists"#;
        succeed(Command::new("sh").args(["-c", script]).current_dir(folder));
    };
    tools::installed("docker-registry", install).join("usr/bin/docker-registry")
}
