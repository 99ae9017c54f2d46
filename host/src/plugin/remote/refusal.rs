//! What a registry's failure means, in plain words.

use anyhow::{Result, anyhow, bail};
use oci_client::errors::{OciDistributionError as Failure, OciEnvelope, OciErrorCode as Code};

use super::download;
use super::login::Login;
use crate::model::text;

const MAX_COMPLAINT_BYTES: usize = 500;

/// Passes only if the registry has no such thing. The failure's URL is left out: after a redirect it holds a token.
pub fn ensure_absent(failure: Failure, login: &Login) -> Result<()> {
    let refused = || anyhow!("{}", login.if_refused);
    let complaint = match failure {
        Failure::ImageManifestNotFoundError(_) | Failure::ServerError { code: 404, .. } => return Ok(()),
        Failure::UnauthorizedError { .. }
        | Failure::AuthenticationFailure(_)
        | Failure::ServerError { code: 401, .. } => return Err(refused()),
        Failure::RegistryError { envelope, .. } => {
            let has = |codes: &[Code]| envelope.errors.iter().any(|error| codes.contains(&error.code));
            if has(&[Code::ManifestUnknown, Code::BlobUnknown, Code::NameUnknown, Code::NotFound]) {
                return Ok(());
            } else if has(&[Code::Unauthorized, Code::Denied]) {
                return Err(refused());
            }
            let messages: Vec<_> = envelope.errors.into_iter().map(|error| error.message).collect();
            format!("the registry says: {}", messages.join("; "))
        }
        // The client leaves the answer to a push unparsed.
        Failure::ServerError { code, url, message } => match serde_json::from_str::<OciEnvelope>(&message) {
            Ok(envelope) if code < 500 => return ensure_absent(Failure::RegistryError { envelope, url }, login),
            _ => format!("the registry answers {code}: {message}"),
        },
        Failure::RequestError(error) => {
            return Err(download::without_addresses(error).context("the registry does not answer"));
        }
        Failure::DigestError(mismatch) => format!("its manifest was altered: {mismatch}"),
        other => other.to_string(),
    };
    bail!("{}", text::clean(&complaint, MAX_COMPLAINT_BYTES))
}
