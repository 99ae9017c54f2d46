//! Makes the capability calls that its config lists, and tells the user the result of each.

use hookcell_sdk::http::Request;
use hookcell_sdk::{Event, Result, Verdict, env, exec, notify, socket, state, transcript};

hookcell_sdk::hook!(call_all);

#[derive(serde::Deserialize)]
struct Config {
    calls: Vec<Vec<String>>,
}

fn call_all(event: &Event) -> Result<Verdict> {
    let Config { calls } = event.config()?;
    let results = calls.iter().map(|words| call(&words.iter().map(String::as_str).collect::<Vec<_>>()));
    Ok(results.map(test_guests::report).fold(Verdict::pass(), Verdict::tell_user))
}

fn call(words: &[&str]) -> Result<String> {
    Ok(match *words {
        ["variable", name] => env::get(name)?.unwrap_or("unset".into()),
        ["tail", count] => {
            transcript::lines_from_end()?.take(count.parse()?).collect::<std::result::Result<Vec<_>, _>>()?.join(",")
        }
        ["exec", name] => printed(exec::run(name, &[])?),
        ["exec", name, placeholder, value] => printed(exec::run(name, &[(placeholder, value)])?),
        ["launch", name, ref settings @ ..] => {
            let set = |program: exec::Program, setting: &[&str]| match (setting[0], setting[0].strip_prefix('%')) {
                ("in", _) => program.folder(setting[1]),
                (_, Some(variable)) => program.variable(variable, setting[1]),
                (placeholder, _) => program.value(placeholder, setting[1]),
            };
            printed(settings.chunks(2).fold(exec::Program::named(name), set).run()?)
        }
        ["pipe", name, bytes] => exec::run_with_input(name, &[], filler(bytes)?)?.stdout.len().to_string(),
        ["command", ref words @ ..] => printed(exec::run_command(words, b"")?),
        ["http", method, url, ref headers @ ..] => {
            let request = Request::new(method, url).body(if method == "POST" { "payload" } else { "" });
            let response = headers.chunks(2).fold(request, |request, pair| request.header(pair[0], pair[1])).send()?;
            format!("{} {}", response.status, response.text())
        }
        ["socket", name, bytes] => String::from_utf8(socket::call(name, filler(bytes)?)?)?,
        ["notify", title, body] => notify::send(title, body).map(|()| String::new())?,
        ["save", bytes] => state::Entry::lasting("value").save(&filler(bytes)?).map(|()| String::new())?,
        ["load"] => state::Entry::lasting("value").load::<String>()?.unwrap_or_default(),
        _ => return Err(format!("no such call: {words:?}").into()),
    })
}

fn filler(bytes: &str) -> Result<String> {
    Ok("x".repeat(bytes.parse()?))
}

fn printed(output: exec::Output) -> String {
    format!("{} {}", output.status, String::from_utf8_lossy(&[output.stdout, output.stderr].concat()))
}
