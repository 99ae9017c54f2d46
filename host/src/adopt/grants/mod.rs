//! The grants that a script seems to need. A guess that falls short shows at once, as a failure that names the grant.

mod paths;
mod programs;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use fancy_regex::Regex;

use super::{Launch, Surroundings};
use crate::hook::{EventKind, Grants, Name, Power, ScriptLanguage, StateGrant, plain};
use crate::shell_analysis::{self, Analysis, Setting};

/// Stands for the project in what is read, since grants name its files relative to it.
const PROJECT: &str = "/hookcell-project";
/// A command of our own, by which the analysis tells what a test such as `[[ -f $FILE ]]` looks at.
const FILE_TEST: &str = "hookcell-file-test";
/// Scripts that met in `/tmp` go on meeting there.
const SHARED_STATE: &str = "adopted";

/// Variables that the sandbox or the shell sets.
const PROVIDED: &str = "^(HOME|PATH|PWD|OLDPWD|TMPDIR|CLAUDE_PROJECT_DIR|BASH.*|FUNCNAME|IFS|LINENO|OPT(ARG|IND)|OSTYPE|\
    PIPESTATUS|E?UID|PPID|RANDOM|REPLY|SECONDS|EPOCH.*|ENV|ARGS|N[FR])$";
const READS_VARIABLE: &str =
    r#"(?:\$\{?|environ(?:\.get\(|\[)\s*["']|getenv\(\s*["']|process\.env(?:\.|\[["']))([A-Z][A-Z0-9_]+)\b"#;
/// What a hook here cannot say to the agent.
const BEYOND_US: &str =
    "CLAUDE_ENV_FILE|updatedPermissions|terminalSequence|watchPaths|sessionTitle|initialUserMessage";
const USES_NETWORK: &str = r#"\b(?:import|from) (?:requests|httpx|aiohttp|socket|urllib\.request|http\.client)\b|\bfetch\(|["'](?:node:)?(?:https?|net)["']\)?;"#;
/// A relative path that stands alone, and so is not joined to a folder or imported.
const RELATIVE_PATH: &str = r#"(?<!require|import)[(=]\s*["']([\w.][\w./-]*)["']"#;
const POWERS: [(Power, &str); 5] = [
    (Power::Context, "additionalContext"),
    (
        Power::Approve,
        r#"["']allow\\?["'](?s:.*)permissionDecision|(?:permissionDecision|behavior)\b(?s:.*)["']allow\\?["']"#,
    ),
    (Power::Approve, r#"["']approve\\?["'](?s:.*)[dD]ecision|(?:[dD]ecision|behavior)\b(?s:.*)["']approve\\?["']"#),
    (Power::Rewrite, "updatedInput|updated(?:MCP)?ToolOutput"),
    (Power::Halt, r#"\bcontinue\\?["']?\]?\s*[:=]\s*[fF]alse"#),
];

/// `sources` are the script's files with their text, itself first.
pub fn propose_grants(
    launch: &Launch,
    event: &str,
    sources: &[(PathBuf, String)],
    around: Surroundings,
) -> Result<Grants> {
    let is_comment = |line: &&str| line.trim_start().starts_with('#') || line.trim_start().starts_with("//");
    let lines = sources.iter().flat_map(|(_, text)| text.lines()).filter(|line| !is_comment(line));
    let code = lines.collect::<Vec<_>>().join("\n");
    if let Some(feature) = found(BEYOND_US, &code).first() {
        bail!("it uses `{feature}`, which hookcell does not pass on");
    }
    let is_shell = launch.language == ScriptLanguage::Bash;
    ensure!(
        is_shell || found(USES_NETWORK, &code).is_empty(),
        "it uses the network; build it, and add it with an `http` grant"
    );
    if let Some(folder) = launch.folder.as_deref().filter(|folder| Some(*folder) != around.project) {
        // It would find no such file, and might take that for having no rules.
        let needed = found(RELATIVE_PATH, &code).into_iter().find(|path| folder.join(path).is_file());
        needed.map_or(Ok(()), |path| {
            bail!("it finds {path} by starting in {}, as no hook here does", folder.display())
        })?;
    }

    let analysis = analyse(launch, sources, &code, around)?;
    let mut grants = Grants { transcript: code.contains("transcript_path"), ..Grants::default() };
    programs::propose(&mut grants, &analysis, sources, &code, around)?;
    paths::propose(&mut grants, &analysis, sources, (!is_shell).then_some(&code), around)?;
    if !found(r"/tmp\b|mktemp|TMPDIR|tempfile|tmpdir\(", &code).is_empty() {
        grants.state = StateGrant::Shared(Name::from_lossy(SHARED_STATE));
    }
    let is_own = |name: &String| {
        let assigned = format!(r#"\b{name}\+?=(?!"?\$\{{{name}\b)|\b(?:for|read|const|let)\b[^\n;|$]*\b{name}\b"#);
        launch.vars.contains_key(name) || !found(PROVIDED, name).is_empty() || !found(&assigned, &code).is_empty()
    };
    grants.env = found(READS_VARIABLE, &code).into_iter().filter(|name| !is_own(name)).collect();
    let applies = |power| match power {
        Power::Context => EventKind::named(event).is_some_and(|kind| kind.takes_context),
        Power::Approve => matches!(event, "PreToolUse" | "PermissionRequest"),
        Power::Rewrite | Power::Halt => true,
    };
    let speaks = |power| power == Power::Context && plain::TEXT_IS_CONTEXT.contains(&event);
    let used = POWERS.into_iter().filter(|&(power, sign)| speaks(power) || !found(sign, &code).is_empty());
    grants.powers = used.map(|(power, _)| power).filter(|&power| applies(power)).collect();
    grants.powers.dedup();
    Ok(grants)
}

fn analyse(launch: &Launch, sources: &[(PathBuf, String)], code: &str, around: Surroundings) -> Result<Analysis> {
    // Siblings go first, as they define what the script uses.
    let pieces = sources.iter().rev().map(|(path, text)| {
        let path = shlex::try_quote(&path.to_string_lossy())?.into_owned();
        Ok(match launch.language {
            ScriptLanguage::Bash => {
                let text = text.replace("$0", "$BASH_SOURCE").replace("${0", "${BASH_SOURCE");
                // The analysis takes what it cannot know for unset, and so would see only the default.
                let computed = found(r#"(\w+)="?\$\("#, &text);
                let text = computed
                    .iter()
                    .fold(text, |text, name| text.replace(&format!("{{{name}:-"), &format!("{{{name}:?")));
                format!("BASH_SOURCE={path}\n{text}\n")
            }
            ScriptLanguage::Python => format!("{} -c {}\n", programs::PYTHON, shlex::try_quote(text)?),
            ScriptLanguage::JavaScript => format!("{} -e {}\n", programs::NODE, shlex::try_quote(text)?),
        })
    });
    let arguments = shlex::try_join(launch.args.iter().map(String::as_str))?;
    let mut script = format!("set -- {arguments}\n{}", pieces.collect::<Result<String>>()?);
    if launch.language == ScriptLanguage::Bash {
        let tested = found(r#"(?:\[|!|&&|\|\||-[ao]|test) +-[defrswxL] +((?:"[^"`(\n]*"|[\w$./~{}-])+) "#, code);
        script.extend(tested.iter().map(|word| format!("{FILE_TEST} {word}\n")));
    }
    let home = around.home.to_string_lossy();
    let analysis =
        shell_analysis::analyse(&script, Setting { cwd: PROJECT, home: &home, project: PROJECT, wrappers: &[] });
    ensure!(analysis.obstacle.is_none(), "what it needs cannot be told from its text; use `hookcell build` and `add`");
    Ok(analysis)
}

/// Each distinct match of `pattern`, or of its group if it has one.
fn found(pattern: &str, text: &str) -> Vec<String> {
    let regex = Regex::new(pattern).expect("the patterns are fixed, but for names");
    let matches = regex
        .captures_iter(text)
        .flatten()
        .filter_map(|found| Some(found.get(1).or(found.get(0))?.as_str().to_string()));
    matches.collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// Whether the analysis could not tell this part of a word.
fn is_unknown(c: char) -> bool {
    ('\u{FDD0}'..='\u{FDEF}').contains(&c)
}
