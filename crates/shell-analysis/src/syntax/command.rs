//! Lists, pipelines and simple commands.

use super::cursor::{Parsed, Parser, is_name};
use super::tree::{Assignment, Command, Form, Part, Pipeline, Script, Value, Word};
use crate::analysis::Obstacle;

/// The variable that is given the words of `export` and its kin.
const DECLARATION: &str = "_";

pub fn parse(source: &str) -> Parsed<Script> {
    Parser::new(source).whole_script()
}

impl Parser<'_> {
    pub fn whole_script(&mut self) -> Parsed<Script> {
        let script = self.script()?;
        if self.rest.is_empty() { Ok(script) } else { Err(Obstacle::Syntax) }
    }

    /// Commands up to whatever closes them, which is left for the caller.
    pub fn script(&mut self) -> Parsed<Script> {
        let mut script = Vec::new();
        loop {
            self.skip_lines()?;
            if self.at_script_end() {
                return Ok(script);
            }
            let mut is_fallback = false;
            loop {
                let commands = self.pipeline()?;
                let (and, or) = (self.rest.starts_with("&&"), self.rest.starts_with("||"));
                script.push(Pipeline { commands, is_fallback, in_background: !and && self.peek() == Some(b'&') });
                if !and && !or {
                    break;
                }
                is_fallback = or;
                self.take(2);
                self.skip_lines()?;
            }
            if !(self.at_script_end() || self.eat(";") || self.eat("&") || self.peek() == Some(b'\n')) {
                return Err(Obstacle::Syntax);
            }
        }
    }

    fn at_script_end(&self) -> bool {
        matches!(self.rest.as_bytes(), [] | [b')', ..] | [b';', b';' | b'&', ..])
            || matches!(self.keyword(), "then" | "elif" | "else" | "fi" | "do" | "done" | "esac" | "}")
    }

    fn pipeline(&mut self) -> Parsed<Vec<Command>> {
        while self.eat_keyword("!") || self.eat_keyword("time") {
            self.eat_keyword("-p");
        }
        if self.eat_keyword("coproc") {
            self.skip_coprocess_name();
        }
        let mut commands = vec![self.command()?];
        while !self.rest.starts_with("||") && (self.eat("|&") || self.eat("|")) {
            self.skip_lines()?;
            commands.push(self.command()?);
        }
        Ok(commands)
    }

    /// `coproc` takes a name only before a compound command.
    fn skip_coprocess_name(&mut self) {
        self.skip_blanks();
        let start = self.rest;
        if !self.at_compound() {
            self.take_name();
            self.skip_blanks();
        }
        if !self.at_compound() {
            self.rest = start;
        }
    }

    pub fn command(&mut self) -> Parsed<Command> {
        self.nested(|parser| {
            if parser.at_script_end() {
                return Err(Obstacle::Syntax);
            }
            let Some(form) = parser.compound()? else { return parser.simple_command() };
            let mut redirects = Vec::new();
            while let Some(redirect) = parser.redirect()? {
                redirects.push(redirect);
            }
            Ok(Command { form, redirects })
        })
    }

    fn simple_command(&mut self) -> Parsed<Command> {
        let (mut assignments, mut words, mut redirects) = (Vec::new(), Vec::<Word>::new(), Vec::new());
        loop {
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if words.first().is_none_or(declares)
                && let Some(assignment) = self.assignment()?
            {
                assignments.push(assignment);
            } else if let Some(word) = self.word()? {
                words.push(word);
            } else {
                break;
            }
        }
        let form = match words.as_slice() {
            [] if assignments.is_empty() && redirects.is_empty() => return Err(Obstacle::Syntax),
            [word] if self.peek() == Some(b'(') => self.function(bare(word).ok_or(Obstacle::Syntax)?)?,
            // What `export` and its kin assign lasts, as if they were not there. Their other words are only expanded.
            [first, ..] if declares(first) => {
                assignments.push(Assignment { name: DECLARATION.into(), appends: false, value: Value::Array(words) });
                Form::Simple { assignments, words: Vec::new() }
            }
            _ => Form::Simple { assignments, words },
        };
        Ok(Command { form, redirects })
    }

    fn assignment(&mut self) -> Parsed<Option<Assignment>> {
        let start = self.rest;
        let name = self.take_name();
        let is_element = self.eat("[");
        if is_element {
            self.take_until(|byte| matches!(byte, b']' | b'\n' | b';' | b'(' | b'`' | b'['));
            self.eat("]");
        }
        let appends = self.eat("+") || is_element;
        if !is_name(name) || !self.eat("=") {
            self.rest = start;
            return Ok(None);
        }
        let value = if self.eat("(") {
            Value::Array(self.array()?)
        } else if is_element {
            Value::Array(self.word()?.into_iter().collect())
        } else {
            Value::Scalar(self.word()?.unwrap_or_default())
        };
        Ok(Some(Assignment { name: name.into(), appends, value }))
    }

    fn array(&mut self) -> Parsed<Vec<Word>> {
        let mut items = Vec::new();
        loop {
            self.skip_lines()?;
            let Some(item) = self.word()? else { break };
            items.push(item);
        }
        self.expect(")")?;
        Ok(items)
    }
}

/// The variables that a command of only these assignments exports.
pub fn exported(assignments: &[Assignment]) -> Vec<&str> {
    let [assigned @ .., Assignment { name, value: Value::Array(words), .. }] = assignments else { return Vec::new() };
    let words = words.iter().filter_map(bare);
    let has_option = |letter| words.clone().any(|word| word.starts_with('-') && word.contains(letter));
    if name != DECLARATION || !(has_option('x') || words.clone().next() == Some("export")) {
        return Vec::new();
    }
    let named = words.clone().skip(1).filter(|word| is_name(word));
    assigned.iter().map(|assignment| assignment.name.as_str()).chain(named).collect()
}

fn bare(word: &Word) -> Option<&str> {
    if let [Part::Bare(text)] = word.as_slice() { Some(text) } else { None }
}

fn declares(word: &Word) -> bool {
    matches!(bare(word), Some("export" | "local" | "declare" | "readonly" | "typeset"))
}
