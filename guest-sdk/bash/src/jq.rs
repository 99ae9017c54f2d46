//! A short cut for jq's commonest use, picking a field out of the event.
//!
//! bashkit compiles jq's whole library for each call, which costs more than all the rest of a usual hook. Here the
//! same engine gets next to no library. Whatever that cannot do exactly is left to bashkit.

use bashkit::ExecResult;
use jaq_core::load::{Arena, File, Loader, parse};
use jaq_core::{Compiler, Ctx, Vars, data};
use jaq_json::Val;

const LIBRARY: &str = "def empty: [][]; def null: {}.a; def true: 0 == 0; def false: 0 != 0;";

/// The result of `jq -r FILTER`, if the filter needs no library and gives only text, booleans and nulls.
pub fn pick(arguments: &[String], input: &[u8]) -> Option<ExecResult> {
    let [flag, filter] = arguments else { return None };
    let (flag, filter) = if flag.starts_with('-') { (flag, filter) } else { (filter, flag) };
    if !matches!(flag.as_str(), "-r" | "--raw-output" | "-rc" | "-cr") || filter.starts_with('-') {
        return None;
    }
    let arena = Arena::default();
    let library = parse(LIBRARY, |parser| parser.defs())?;
    let modules = Loader::new(library).load(&arena, File { code: filter.as_str(), path: () }).ok()?;
    let filter = Compiler::<_, data::JustLut<Val>>::default().compile(modules).ok()?;

    let mut output = Vec::new();
    for value in jaq_json::read::parse_many(input) {
        for result in filter.id.run((Ctx::<data::JustLut<Val>>::new(&filter.lut, Vars::new([])), value.ok()?)) {
            match result.ok()? {
                Val::TStr(text) => output.extend_from_slice(&text),
                word @ (Val::Null | Val::Bool(_)) => output.extend(word.to_string().bytes()),
                _ => return None,
            }
            output.push(b'\n');
        }
    }
    Some(ExecResult::ok(String::from_utf8(output).ok()?))
}
