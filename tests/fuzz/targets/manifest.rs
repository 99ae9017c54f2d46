//! A manifest is found where `wasmparser` finds it, and means the same however it is saved or written back.

use std::path::Path;

use hookcell::config::ConfigFile;
use hookcell::model::{Layer, Manifest, text};
use hookcell::plugin::section;
use wasmparser::{Parser, Payload};

const EVERY_KEY: &str = r#"name = "all"
version = "1"
events = ["PreToolUse"]
matcher = "^mcp__(a|b)+[^x]{1,2}(?!c)"
if = "Bash(git commit*)"
limits = { fuel = 5, time = "1m 2s", memory = "1.5 GiB", output = "64kb", disk = "1B", stops = 1 }
grant.exec.lint = ["lint", "--", "{path}", "{{x}}"]
grant.http = ["https://example.com/", { url = "${URL}", headers = { a = "b" }, private = true }]
grant.state = "shared"
"#;

/// A component whose module has nine bytes by its header, and eight in fact.
const CUT_OFF: &[u8] = b"\0asm\x0d\0\x01\0\x01\x09\0asm\x01\0\0\0";

pub fn seeds(repository: &Path) -> Vec<Vec<u8>> {
    let binaries = ["(module (memory 1))", "(component (core module))"]
        .map(|source| embed(wat::parse_str(source).unwrap(), EVERY_KEY.as_bytes()));
    let config = EVERY_KEY.replace("name = \"all\"\nversion", "[hooks.all]\nconfig.day = 2020-01-01\nplugin");
    [
        super::files_in(&repository.join("plugins"), "plugin.toml"),
        binaries.into(),
        vec![EVERY_KEY.into(), config.into(), CUT_OFF.into()],
    ]
    .concat()
}

pub fn check(input: &[u8]) {
    check_section(input);
    let embedded = embed(Vec::from(wasm_encoder::Module::HEADER), input);
    assert_eq!(section::manifest(&embedded).ok().flatten(), str::from_utf8(input).ok());
    if let Ok(text) = str::from_utf8(input) {
        check_toml(text);
        let _ = ConfigFile::parse(Layer::Managed, "hookcell.toml".into(), text);
    }
}

fn check_section(wasm: &[u8]) {
    let found = section::manifest(wasm);
    let Ok(payloads) = Parser::new(0).parse_all(wasm).collect::<Result<Vec<_>, _>>() else { return };
    let (mut depth, mut expected) = (0, None);
    for payload in payloads {
        match payload {
            Payload::Version { .. } => depth += 1,
            Payload::End(_) => depth -= 1,
            // `wasmparser` takes the end of the file for the end of what is nested.
            Payload::ModuleSection { unchecked_range, .. } | Payload::ComponentSection { unchecked_range, .. }
                if unchecked_range.end > wasm.len() =>
            {
                return assert!(found.is_err(), "a file that is cut off is taken for whole");
            }
            Payload::CustomSection(it) if depth == 1 && it.name() == section::NAME => expected = Some(it.data()),
            _ => {}
        }
    }
    assert_eq!(found.ok(), expected.map(str::from_utf8).transpose().ok());
}

fn check_toml(text: &str) {
    let meaning = |text: &str| text::parse_toml::<Manifest>(text).map(|manifest| toml::to_string(&manifest).unwrap());
    let Ok(written) = meaning(text) else { return };
    assert_eq!(meaning(&written).as_ref(), Ok(&written));
    if !text.contains(['\r', '\u{feff}']) {
        assert_eq!(meaning(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), Ok(written));
    }
}

fn embed(mut wasm: Vec<u8>, manifest: &[u8]) -> Vec<u8> {
    let section = wasm_encoder::CustomSection { name: section::NAME.into(), data: manifest.into() };
    wasm_encoder::Section::append_to(&section, &mut wasm);
    wasm
}
