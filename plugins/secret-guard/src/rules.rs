use guard_kit::Rule;
use shell_analysis::Action;

pub const ALL: &[&Rule] = &[
    &READ,
    &COPY,
    &WRITE,
    &ATTACH,
    &PRINT,
    &guard_kit::CUSTOM_COMMAND,
    &guard_kit::UNREADABLE,
    &guard_kit::UNKNOWN_INPUT,
];

const READ: Rule = Rule::deny(
    "read-secret",
    "expose credentials to the conversation or to a program's output",
    "Read a template such as `.env.example`, or ask the user for what you need to know.",
);

const COPY: Rule = Rule::deny(
    "copy-secret",
    "put credentials in another file, an archive, a commit or an upload",
    "Leave that file out, for instance with `--exclude`.",
);

const WRITE: Rule = Rule::deny(
    "write-secret",
    "change or lose credentials that are probably kept nowhere else",
    "Edit a template such as `.env.example`, and tell the user what to set. `cp -n` copies one without overwriting.",
);

pub const ATTACH: Rule = Rule::deny(
    "attach-secret",
    "send credentials to the model, since `@` attaches the file to the prompt",
    "Name the file without the `@`.",
);

const PRINT: Rule = Rule::ask(
    "print-credential",
    "print a stored credential into the conversation",
    "Pass it straight to the program that needs it, with `$(…)` or a pipe.",
)
.commands(&[
    "gh auth token",
    "gh auth status -t|--show-token",
    "aws configure export-credentials",
    "aws configure get *secret_access_key|*session_token",
    "aws secretsmanager get-secret-value",
    "gcloud auth .. print-access-token|print-refresh-token",
    "gcloud secrets versions access",
    "az account get-access-token",
    "az keyvault secret show",
    "kubectl|oc config view --raw|--flatten",
    "kubectl|oc get secret|secrets|secret/* .. yaml|json*",
    "kubectl|oc get secret|secrets|secret/* -oyaml|-ojson*|--output=yaml|--output=json*",
    "vault kv get",
    "heroku auth:token",
    "security find-*-password -w|-g",
    "security dump-keychain",
    "gpg --export-secret-*",
    "git credential fill",
])
.unless(|run, _| run.is_captured);

pub fn for_action(action: Action) -> Option<&'static Rule> {
    match action {
        Action::Pass | Action::Read => Some(&READ),
        Action::Copy => Some(&COPY),
        Action::Edit | Action::Overwrite | Action::Move | Action::Delete | Action::DeleteTree => Some(&WRITE),
        Action::SetPermissions | Action::SetTreePermissions => None,
    }
}
