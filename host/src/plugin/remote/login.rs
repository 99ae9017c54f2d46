//! Logins from Docker's config and its credential helpers.

use docker_credential::{CredentialRetrievalError as Failure, DockerCredential};
use oci_client::secrets::RegistryAuth;

pub struct Login {
    pub auth: RegistryAuth,
    /// What to say if the registry refuses. Until then a broken helper does not matter: the plugin may be public.
    pub if_refused: String,
}

impl Login {
    pub fn find(registry: &str) -> Self {
        let server = if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry };
        let anonymous = |cause: &str| (RegistryAuth::Anonymous, format!("the registry wants a login, and {cause}"));
        let (auth, cause) = match docker_credential::get_credential(server) {
            Ok(DockerCredential::UsernamePassword(user, password)) => {
                let cause = format!("the registry refuses the login of `{user}`");
                (RegistryAuth::Basic(user, password), cause)
            }
            Ok(DockerCredential::IdentityToken(_)) => anonymous("Docker's is an identity token, not a password"),
            Err(Failure::HelperFailure { helper, stdout, stderr }) => {
                anonymous(&format!("{helper} says: {}", format!("{stdout}{stderr}").trim()))
            }
            Err(Failure::HelperCommunicationError) => anonymous("Docker's credential helper cannot be started"),
            Err(Failure::MalformedHelperResponse) => anonymous("Docker's credential helper gave none"),
            Err(_) => anonymous("Docker's config has none that can be read"),
        };
        Self { auth, if_refused: format!("{cause}; run `docker login {registry}` or `oras login {registry}`") }
    }
}
