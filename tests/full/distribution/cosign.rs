//! A publisher who signs with cosign, offline.

use std::fs;
use std::path::PathBuf;

use crate::harness::World;
use crate::harness::tools::{self, succeed};

/// Makes cosign write the forms that it wrote before version 3.
pub const OLDER_FORM: &str = "--new-bundle-format=false";

pub struct Signer {
    pub world: World,
}

impl Signer {
    pub fn new() -> Self {
        let signer = Self { world: World::new() };
        signer.cosign(&["generate-key-pair"]);
        signer
    }

    /// The path of the public key.
    pub fn key(&self) -> String {
        self.world.expand("$PROJECT/cosign.pub")
    }

    /// A config line that names the key by its text.
    pub fn line(&self) -> String {
        format!("signers = ['''\n{}''']\n", self.world.read("cosign.pub"))
    }

    pub fn sign(&self, arguments: &[&str]) {
        self.with_key("sign", arguments);
    }

    /// What `sign-blob` writes to the file that the last of `flags` takes.
    pub fn sign_blob(&self, wasm: &[u8], flags: &[&str]) -> Vec<u8> {
        self.world.write("blob", wasm);
        self.with_key("sign-blob", &[flags, &["output", "blob"]].concat());
        fs::read(self.world.path("output")).unwrap()
    }

    pub fn with_key(&self, command: &str, arguments: &[&str]) {
        let offline = [command, "--key", "cosign.key", "--use-signing-config=false", "--tlog-upload=false"];
        self.cosign(&[&offline, arguments].concat());
    }

    pub fn cosign(&self, arguments: &[&str]) {
        let mut cosign = self.world.command(program());
        succeed(cosign.args(arguments).env("COSIGN_PASSWORD", ""));
    }
}

pub fn program() -> PathBuf {
    tools::conda("cosign=3.0.4").join("cosign")
}
