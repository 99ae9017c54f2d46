//! A plain program. Each argument is an act with its words joined by `|`, or else `stdout|TEXT`, `stderr|TEXT`,
//! `exit|CODE` or `echo`. The results of the acts go to the user.

use std::io::{self, Read};

fn main() -> io::Result<()> {
    let mut results = Vec::new();
    for argument in std::env::args().skip(1) {
        match argument.split('|').collect::<Vec<_>>()[..] {
            ["stdout", text] => println!("{text}"),
            ["stderr", text] => eprintln!("{text}"),
            ["exit", code] => std::process::exit(code.parse().map_err(io::Error::other)?),
            ["echo"] => {
                let mut event = String::new();
                io::stdin().read_to_string(&mut event)?;
                results.push(test_guests::report(Ok(event.trim().into())));
            }
            ref words => results.push(test_guests::report(test_guests::act(words))),
        }
    }
    if !results.is_empty() {
        println!("{}", hookcell_sdk::json!({ "systemMessage": results.join("\n") }));
    }
    Ok(())
}
