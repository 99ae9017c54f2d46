//! Groups, conditions, loops and functions.

use super::cursor::{MAX_NAME_LENGTH, Parsed, Parser, ends_word};
use super::tree::{Form, Part, Script, Word};
use crate::analysis::Obstacle;

impl Parser<'_> {
    pub fn compound(&mut self) -> Parsed<Option<Form>> {
        if let Some(expression) = self.arithmetic()? {
            return Ok(Some(Form::Expansion(vec![expression])));
        }
        if self.eat("(") {
            return self.parenthesised().map(|script| Some(Form::Subshell(script)));
        }
        let Some(parse) = self.keyword_parser() else { return Ok(None) };
        self.eat(self.keyword());
        parse(self).map(Some)
    }

    pub fn at_compound(&self) -> bool {
        self.peek() == Some(b'(') || self.keyword_parser().is_some()
    }

    /// How to read what follows the next word, if that starts a compound command.
    fn keyword_parser(&self) -> Option<fn(&mut Self) -> Parsed<Form>> {
        Some(match self.keyword() {
            "{" => |parser| parser.script_until("}").map(Form::Group),
            "if" => Self::conditional,
            "while" | "until" => Self::while_loop,
            "for" | "select" => Self::for_loop,
            "case" => Self::case,
            "[[" => Self::test,
            "function" => |parser| {
                parser.skip_blanks();
                let name = parser.take_until(ends_word);
                parser.function(name)
            },
            _ => return None,
        })
    }

    /// What follows an opening parenthesis.
    pub fn parenthesised(&mut self) -> Parsed<Script> {
        let script = self.script()?;
        self.expect(")")?;
        Ok(script)
    }

    /// What follows a function's name.
    pub fn function(&mut self, name: &str) -> Parsed<Form> {
        if name.len() > MAX_NAME_LENGTH {
            return Err(Obstacle::Size);
        }
        self.skip_blanks();
        if self.eat("(") {
            self.skip_blanks();
            self.expect(")")?;
        }
        self.skip_lines()?;
        let body = self.command()?;
        match body.form {
            Form::Simple { .. } => Err(Obstacle::Syntax),
            _ => Ok(Form::Function { name: name.into(), body: body.into() }),
        }
    }

    fn script_until(&mut self, keyword: &str) -> Parsed<Script> {
        let script = self.script()?;
        self.expect_keyword(keyword)?;
        Ok(script)
    }

    fn conditional(&mut self) -> Parsed<Form> {
        let mut script = Vec::new();
        loop {
            script.append(&mut self.script_until("then")?);
            script.append(&mut self.script()?);
            if !self.eat_keyword("elif") {
                break;
            }
        }
        self.eat_keyword("else");
        script.append(&mut self.script_until("fi")?);
        Ok(Form::Group(script))
    }

    fn while_loop(&mut self) -> Parsed<Form> {
        let mut script = self.script_until("do")?;
        script.append(&mut self.script_until("done")?);
        Ok(Form::Group(script))
    }

    fn for_loop(&mut self) -> Parsed<Form> {
        self.skip_blanks();
        let (name, items) = match self.arithmetic()? {
            // The counter is the first name, as in `((i = 0; …))`.
            Some(header) => (counter(&header).into(), vec![vec![Part::Arithmetic(header)]]),
            None => (self.take_name().into(), self.loop_items()?),
        };
        self.skip_blanks();
        self.eat(";");
        self.skip_lines()?;
        let end = if self.eat_keyword("{") {
            "}"
        } else {
            self.expect_keyword("do")?;
            "done"
        };
        Ok(Form::For { name, items, body: self.script_until(end)? })
    }

    fn loop_items(&mut self) -> Parsed<Vec<Word>> {
        self.skip_lines()?;
        if self.eat_keyword("in") {
            return self.words();
        }
        Ok(vec![vec![Part::Variable { name: "@".into(), modifier: Word::new(), braced: false, quoted: true }]])
    }

    fn words(&mut self) -> Parsed<Vec<Word>> {
        let mut words = Vec::new();
        loop {
            self.skip_blanks();
            match self.word()? {
                Some(word) => words.push(word),
                None => return Ok(words),
            }
        }
    }

    fn case(&mut self) -> Parsed<Form> {
        self.skip_blanks();
        let subject = self.word()?.ok_or(Obstacle::Syntax)?;
        let mut script = vec![Form::Expansion(vec![subject]).into()];
        self.skip_lines()?;
        self.expect_keyword("in")?;
        loop {
            self.skip_lines()?;
            if self.eat_keyword("esac") {
                return Ok(Form::Group(script));
            }
            self.eat("(");
            let mut patterns = self.words()?;
            while self.eat("|") {
                patterns.append(&mut self.words()?);
            }
            self.expect(")")?;
            self.count_part()?;
            script.push(Form::Expansion(patterns).into());
            script.append(&mut self.script()?);
            let _ = self.eat(";;&") || self.eat(";;") || self.eat(";&");
        }
    }

    /// Between `[[` and `]]`, operators and parentheses are only text.
    fn test(&mut self) -> Parsed<Form> {
        let mut words = Vec::new();
        loop {
            self.skip_lines()?;
            if self.eat_keyword("]]") {
                return Ok(Form::Expansion(words));
            }
            match self.word()? {
                Some(word) => words.push(word),
                None if self.rest.is_empty() => return Err(Obstacle::Syntax),
                None => {
                    self.take_char();
                    // A regular expression may go on with `#`, which starts no comment there.
                    self.eat("#");
                }
            }
        }
    }
}

fn counter(header: &Word) -> &str {
    match header.first() {
        Some(Part::Quoted(text)) => Parser::new(text.trim_start()).take_name(),
        _ => "",
    }
}
