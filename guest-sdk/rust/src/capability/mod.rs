//! What a plugin can reach with a grant, beside `std::fs`. All but `modes` are named after their key in
//! `[hooks.NAME.grant]`.

mod call;
pub mod env;
pub mod exec;
pub mod http;
pub mod modes;
pub mod notify;
pub mod socket;
pub mod state;
pub mod transcript;

pub use call::CapabilityError;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn natively_each_is_an_error_and_no_panic() {
        let errors = [
            ("env", env::get("HOME").unwrap_err().to_string()),
            ("exec", exec::run("git", &[]).unwrap_err().to_string()),
            ("http", http::Request::get("").send().unwrap_err().to_string()),
            ("notify", notify::send("", "").unwrap_err().to_string()),
            ("socket", socket::call("ui", b"").unwrap_err().to_string()),
            ("state", state::Entry::lasting("count").load::<u32>().unwrap_err().to_string()),
            ("transcript", transcript::lines_from_end().unwrap_err().to_string()),
        ];
        for (name, error) in errors {
            assert!(error.starts_with(&format!("`{name}` works only in the sandbox")), "{error}");
        }
    }
}
