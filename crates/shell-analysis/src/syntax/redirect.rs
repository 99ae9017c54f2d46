//! Redirections and here-documents.

use std::cell::OnceCell;
use std::rc::Rc;

use super::cursor::{Parsed, Parser, PendingDocument};
use super::tree::{Part, Redirect, Stream};
use crate::analysis::Obstacle;

/// Longest first.
const OPERATORS: [&str; 12] = ["<<<", "<<-", "&>>", "<<", ">>", "<&", ">&", "<>", ">|", "&>", "<", ">"];

impl<'a> Parser<'a> {
    pub fn redirect(&mut self) -> Parsed<Option<Redirect>> {
        self.skip_blanks();
        let start = self.rest;
        let descriptor = self.take_until(|byte| !byte.is_ascii_digit());
        let is_operator = matches!(self.peek(), Some(b'<' | b'>' | b'&')) && !self.at_process_substitution();
        let candidates = if is_operator { &OPERATORS[..] } else { &[] };
        let Some(&operator) = candidates.iter().find(|operator| self.eat(operator)) else {
            self.rest = start;
            return Ok(None);
        };
        self.skip_blanks();
        let start = self.rest;
        let target = self.word()?.ok_or(Obstacle::Syntax)?;
        let written = &start[..start.len() - self.rest.len()];
        Ok(Some(match operator {
            "<<" | "<<-" => self.announce_document(written, operator == "<<-"),
            "<<<" => Redirect::Text(Rc::new(target.into())),
            "<" | "<>" => Redirect::Read(target),
            "<&" | ">&" if written.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-') => {
                let stream = if operator == ">&" { stream_of(descriptor) } else { Stream::Other };
                Redirect::Duplicate { stream, to: stream_of(written) }
            }
            _ => {
                let stream = match (operator.contains('&'), stream_of(descriptor)) {
                    (false, stream) => stream,
                    (true, Stream::Stdout) => Stream::Both,
                    (true, _) => Stream::Other,
                };
                Redirect::Write { target, appends: operator.ends_with(">>"), stream }
            }
        }))
    }

    fn announce_document(&mut self, written: &str, strips_tabs: bool) -> Redirect {
        let delimiter = written.replace(['\'', '"', '\\'], "");
        let text = Rc::new(OnceCell::new());
        let expands = delimiter == written;
        self.documents.push(PendingDocument { delimiter, strips_tabs, expands, text: Rc::clone(&text) });
        Redirect::Text(text)
    }

    pub fn read_documents(&mut self) -> Parsed<()> {
        for document in std::mem::take(&mut self.documents) {
            let body = self.document_body(&document);
            let text = if document.expands {
                self.within(body, |parser| parser.document_text())?
            } else {
                vec![Part::Quoted(body.into())]
            };
            document.text.get_or_init(|| text);
        }
        Ok(())
    }

    /// As in bash, the end of the source ends a document too, and so does `EOF)` in a substitution.
    fn document_body(&mut self, document: &PendingDocument) -> &'a str {
        let start = self.rest;
        while !self.rest.is_empty() {
            let body = &start[..start.len() - self.rest.len()];
            if document.strips_tabs {
                self.take_until(|byte| byte != b'\t');
            }
            let is_last = self.eat(&document.delimiter)
                && (self.rest.is_empty()
                    || self.eat("\n")
                    || self.eat("\r\n")
                    || (self.substitutions > 0 && self.peek() == Some(b')')));
            if is_last {
                return body;
            }
            self.take_before(b'\n');
            self.eat("\n");
        }
        start
    }
}

/// An output redirection that gives no number is about stdout.
fn stream_of(descriptor: &str) -> Stream {
    match descriptor {
        "" | "1" => Stream::Stdout,
        "2" => Stream::Stderr,
        _ => Stream::Other,
    }
}
