//! Reads what database clients are told to do.

use guard_kit::{Places, Review, Rule, Zone};
use shell_analysis::text::{any_matches, pieces};
use shell_analysis::{Pattern, Run, path};

use crate::rules::database::{ALL_ROWS, DROP};

/// `sql` stands for a query that a script makes through a library.
const SQL_CLIENTS: [Pattern; 4] = [
    Pattern::new("psql|pgcli|mysql|mariadb|mycli|sqlite3|sqlite|litecli|duckdb|sqlcmd|sqlplus|usql|snowsql|cqlsh|sql"),
    Pattern::new("clickhouse*|cockroach|trino|presto|spark-sql|beeline|hive|influx|cypher-shell|bq"),
    Pattern::new("wrangler|prisma|turso|supabase|wp .. execute|shell|query"),
    Pattern::new("manage.py|rails|heroku dbshell|dbconsole|pg:psql"),
];

/// The most options that people join, as in `-XqtAc`.
const MAX_CLUSTER: usize = 8;

pub fn check(review: &mut Review, runs: &[Run]) {
    for run in runs {
        let mut texts = run.args.iter().flat_map(|arg| readings(arg)).chain([&*run.input]);
        let broken = match run.program.as_str() {
            "mongo" | "mongosh" => texts.find_map(judge_mongo),
            "redis-cli" | "valkey-cli" | "keydb-cli" => judge_redis(&run.input),
            _ if SQL_CLIENTS.iter().any(|client| client.matches(&run.program, &run.args)) => texts.find_map(judge_sql),
            _ => None,
        };
        if let Some(rule) = broken
            && !is_throwaway(run, &review.places)
        {
            review.flag(rule, "The query");
        }
    }
}

/// What may be a query in `QUERY`, `--command=QUERY`, `-eQUERY` and `-BeQUERY`. Clients differ in which letter
/// takes it, so each is tried.
fn readings(arg: &str) -> Vec<&str> {
    let long = arg.split_once('=').filter(|(name, _)| name.starts_with("--") && !name.contains(' '));
    let cluster = arg.strip_prefix('-').unwrap_or_default();
    let letters = cluster.bytes().take(MAX_CLUSTER).take_while(u8::is_ascii_alphanumeric).enumerate();
    let attached = letters.filter(|(_, letter)| b"ceqQ".contains(letter)).map(|(index, _)| &cluster[index + 1..]);
    attached.chain([long.map_or(arg, |(_, value)| value)]).collect()
}

fn is_throwaway(run: &Run, places: &Places) -> bool {
    let file = run.args.iter().find(|arg| !arg.starts_with('-'));
    run.matches("sqlite*|duckdb")
        && file.is_none_or(|file| {
            file == ":memory:" || places.zone(&places.unlinked(path::resolve(&run.cwd, file))) == Zone::Temporary
        })
}

/// The first rule that a statement breaks. Statements that are rolled back do not count.
fn judge_sql(text: &str) -> Option<&'static Rule> {
    let code = without_literals(text, "--").replace("\ngo\n", ";");
    let mut committed = None;
    let mut pending = None;
    let mut in_transaction = false;
    for statement in pieces(&code, b';') {
        match statement.split_ascii_whitespace().collect::<Vec<_>>().as_slice() {
            [keyword @ ("begin" | "start" | "commit" | "end"), ..] => {
                committed = committed.or(pending.take());
                in_transaction = matches!(*keyword, "begin" | "start");
            }
            ["rollback"] if in_transaction => {
                pending = None;
                in_transaction = false;
            }
            words => pending = pending.or_else(|| judge_statement(words)),
        }
    }
    committed.or(pending)
}

fn judge_statement(words: &[&str]) -> Option<&'static Rule> {
    let is_unfiltered = || match words {
        [.., "where", "true" | "1" | "1=1"] | [.., "where", "1", "=", "1"] => true,
        // A keyword needs no space beside a string or bracket, and a script's strings are joined with `/`.
        _ => !words
            .iter()
            .flat_map(|word| word.split(['?', '(', ')', '/']))
            .any(|word| matches!(word, "where" | "limit")),
    };
    match words {
        ["drop", "database" | "schema" | "table" | "keyspace" | "owned" | "measurement", _, ..] => Some(&DROP),
        ["alter", "table", ..] if words.windows(2).any(|pair| pair == ["drop", "column"]) => Some(&DROP),
        ["truncate", _, ..] | ["match", _, "detach", "delete", _] => Some(&ALL_ROWS),
        ["delete", "from", ..] | ["update", _, "set", ..] if is_unfiltered() => Some(&ALL_ROWS),
        _ => None,
    }
}

fn judge_mongo(text: &str) -> Option<&'static Rule> {
    let code: String = without_literals(text, "//").split_ascii_whitespace().collect();
    let calls =
        [(".dropdatabase(", &DROP), (".drop(", &DROP), (".deletemany({})", &ALL_ROWS), (".remove({})", &ALL_ROWS)];
    calls.into_iter().find(|(call, _)| code.contains(call)).map(|(_, rule)| rule)
}

fn judge_redis(text: &str) -> Option<&'static Rule> {
    let flushes = |line: &str| {
        pieces(line, b' ').next().is_some_and(|word| any_matches("flushall|flushdb", &word.to_ascii_lowercase()))
    };
    text.lines().any(flushes).then_some(&ALL_ROWS)
}

/// The code in lower case, with `?` for each string and nothing for a comment or a client's `\command`.
fn without_literals(mut text: &str, comment: &str) -> String {
    let mut code = String::with_capacity(text.len());
    while let Some(start) = text.bytes().position(|byte| matches!(byte, b'\'' | b'"' | b'-' | b'/' | b'\\')) {
        let (before, rest) = text.split_at(start);
        code.push_str(before);
        let (first, after) = rest.split_at(1);
        let (kept, end) = match first {
            "'" | "\"" => ("?", first),
            "/" if after.starts_with('*') => (" ", "*/"),
            _ if first == "\\" || rest.starts_with(comment) => (" ", "\n"),
            _ => (first, ""),
        };
        code.push_str(kept);
        text = after.split_once(end).map_or("", |(_, after)| after);
    }
    code.push_str(text);
    code.make_ascii_lowercase();
    code
}
