//! Work on each byte, which takes an interpreter a hundred times as long. It reaches nothing, so it needs no grant.

use ring::digest;

use super::HostState;
use super::bindings::hookcell::plugin::codec;

impl codec::Host for HostState {
    fn decode(&mut self, bytes: Vec<u8>) -> String {
        String::from_utf8_lossy(&bytes).into()
    }

    fn encode(&mut self, text: String) -> Vec<u8> {
        text.into()
    }

    fn digest(&mut self, algorithm: String, bytes: Vec<u8>) -> Option<Vec<u8>> {
        let algorithm = match algorithm.as_str() {
            "sha1" => &digest::SHA1_FOR_LEGACY_USE_ONLY,
            "sha256" => &digest::SHA256,
            "sha384" => &digest::SHA384,
            "sha512" => &digest::SHA512,
            _ => return None,
        };
        Some(digest::digest(algorithm, &bytes).as_ref().into())
    }
}
