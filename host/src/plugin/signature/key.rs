use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer};
use webpki::{RawPublicKeyEntity, ring};

use crate::model::{Digest, paths, text};
use crate::store::files;

const PEM_START: &str = "-----BEGIN";

/// What cosign signs with. It has used both hashes with P-384.
const ALGORITHMS: [&dyn SignatureVerificationAlgorithm; 4] =
    [ring::ECDSA_P256_SHA256, ring::ECDSA_P384_SHA384, ring::ECDSA_P384_SHA256, ring::RSA_PKCS1_2048_8192_SHA256];

/// A signer's public key, as in `cosign.pub`.
#[derive(Clone, Debug)]
pub struct PublicKey {
    der: SubjectPublicKeyInfoDer<'static>,
    pem: String,
}

impl PublicKey {
    /// The keys of a `signers` list. Each is PEM text, or the path of a PEM file that starts at `base`.
    pub fn all_named(signers: &[String], base: &Path, home: &Path) -> Result<Vec<Self>> {
        let named = |written: &String| {
            if Self::is_inline(written) {
                return Self::parse(written).context("a key in `signers` is wrong");
            }
            let path = paths::absolute(written, base, home);
            let pem = files::read_text(&path)?.with_context(|| format!("there is no key file {}", path.display()))?;
            Self::parse(&pem).with_context(|| format!("cannot use the key {}", path.display()))
        };
        signers.iter().map(named).collect()
    }

    pub fn is_inline(written: &str) -> bool {
        written.trim_start().starts_with(PEM_START)
    }

    fn parse(text: &str) -> Result<Self> {
        ensure!(!text.contains("PRIVATE KEY"), "it is a private key; give the public one, as in cosign.pub");
        let pem: String = text::without_bom(text).trim().lines().flat_map(|line| [line.trim(), "\n"]).collect();
        let keys: Result<Vec<_>, _> = SubjectPublicKeyInfoDer::pem_slice_iter(pem.as_bytes()).collect();
        let [der] = keys.unwrap_or_default().try_into().map_err(|_| anyhow!("it is not one public key in PEM form"))?;
        let is_for = |algorithm: &&dyn SignatureVerificationAlgorithm| {
            memchr::memmem::find(&der, &algorithm.public_key_alg_id()).is_some()
        };
        ensure!(ALGORITHMS.iter().any(is_for), "it is not an ECDSA P-256, ECDSA P-384 or RSA key");
        Ok(Self { der, pem })
    }

    pub fn pem(&self) -> &str {
        &self.pem
    }

    /// The SHA-256 of its DER form.
    pub fn fingerprint(&self) -> Digest {
        Digest::of(&self.der)
    }

    pub(super) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        RawPublicKeyEntity::try_from(&self.der).is_ok_and(|key| {
            ALGORITHMS.into_iter().any(|algorithm| key.verify_signature(algorithm, message, signature).is_ok())
        })
    }
}
