//! Splits arguments into options and operands, in the manner of `getopt`.

use crate::text::{any_matches, pieces};

/// jq's options that take a name before their value.
const NAMED_VALUES: &str = "--arg|--argjson|--slurpfile|--rawfile";

#[derive(Debug, Default)]
pub struct Arguments<'a> {
    /// The options that have a value.
    values: Vec<(&'a str, &'a str)>,
    pub operands: Vec<&'a str>,
}

pub struct AfterOptions<'a> {
    pub rest: &'a [String],
    /// The options ended with `--`, so all of the rest are operands.
    were_ended: bool,
}

impl<'a> Arguments<'a> {
    /// Each of `valued` names options that take a value, joined by `|`.
    pub fn split(mut args: &'a [String], valued: &[&'a str]) -> Self {
        let mut split = Self::default();
        loop {
            let AfterOptions { rest, were_ended } = split.take_options(args, valued);
            match rest {
                [operand, after @ ..] if !were_ended => {
                    split.operands.push(operand);
                    args = after;
                }
                _ => {
                    split.operands.extend(rest.iter().map(String::as_str));
                    return split;
                }
            }
        }
    }

    /// Reads the leading options.
    pub fn take_options(&mut self, mut args: &'a [String], valued: &[&'a str]) -> AfterOptions<'a> {
        while let [arg, rest @ ..] = args
            && is_option(arg)
        {
            args = rest;
            if arg == "--" {
                return AfterOptions { rest: args, were_ended: true };
            }
            match (with_value(arg, valued), args) {
                (Some((name, Some(value))), _) => self.values.push((name, value)),
                (Some((name, None)), [_, value, rest @ ..]) if any_matches(NAMED_VALUES, name) => {
                    self.values.push((name, value));
                    args = rest;
                }
                (Some((name, None)), [value, rest @ ..]) => {
                    self.values.push((name, value));
                    args = rest;
                }
                _ => {}
            }
        }
        AfterOptions { rest: args, were_ended: false }
    }

    /// The values of the options that `names` lists.
    pub fn values(&self, names: &str) -> impl Iterator<Item = &'a str> {
        self.values.iter().filter(move |(name, _)| any_matches(names, name)).map(|&(_, value)| value)
    }
}

/// The option in `arg` that takes a value, and that value if it is attached.
fn with_value<'a>(arg: &'a str, valued: &[&'a str]) -> Option<(&'a str, Option<&'a str>)> {
    if arg.starts_with("--")
        && let Some((name, value)) = arg.split_once('=')
    {
        return Some((name, Some(value)));
    }
    if valued.iter().any(|names| any_matches(names, arg)) {
        return Some((arg, None));
    }
    let short = valued.iter().flat_map(|names| pieces(names, b'|')).filter(|name| name.len() == 2);
    letters(arg).enumerate().find_map(|(index, letter)| {
        let name = short.clone().find(|name| name.as_bytes()[1] == letter)?;
        Some((name, Some(&arg[index + 2..]).filter(|value| !value.is_empty())))
    })
}

pub fn is_option(arg: &str) -> bool {
    arg.len() > 1 && arg.starts_with('-')
}

/// The letters of a cluster such as `-rf`.
pub fn letters(arg: &str) -> impl Iterator<Item = u8> {
    arg.strip_prefix('-').unwrap_or_default().bytes().take_while(u8::is_ascii_alphanumeric)
}
