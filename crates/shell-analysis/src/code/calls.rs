//! The functions that matter, by name alone, since their modules are imported under any name.

use crate::access::Action;

#[derive(Clone, Copy)]
pub enum Call {
    File(Action),
    /// The mode decides.
    Open,
    Transfer(Action),
    Run,
    Query,
    /// A library's own way to make this query.
    Means(&'static str),
}

pub fn named(name: &str) -> Option<Call> {
    Some(match name {
        "rmtree" | "remove_tree" | "rm_rf" | "rm_r" | "remove_dir" | "remove_entry" | "rmSync" | "rm" | "rmdirSync"
        | "removeSync" | "emptyDirSync" | "rimraf" | "rimrafSync" => Call::File(Action::DeleteTree),
        "remove" | "unlink" | "unlinkSync" => Call::File(Action::Delete),
        "read" | "read_text" | "read_bytes" | "readlines" | "readFile" | "readFileSync" | "readTextFile"
        | "readTextFileSync" | "createReadStream" | "file_get_contents" | "readfile" | "dotenv_values" => {
            Call::File(Action::Read)
        }
        "write_text" | "write_bytes" | "writeFile" | "writeFileSync" | "writeTextFile" | "createWriteStream"
        | "file_put_contents" => Call::File(Action::Overwrite),
        "appendFile" | "appendFileSync" => Call::File(Action::Edit),
        "open" | "fopen" | "openSync" => Call::Open,
        "copy" | "copy2" | "copyfile" | "copytree" | "copyFileSync" | "cpSync" => Call::Transfer(Action::Copy),
        "move" | "rename" | "renameSync" => Call::Transfer(Action::Move),
        "system" | "popen" | "Popen" | "run" | "call" | "check_call" | "check_output" | "getoutput" | "exec"
        | "execSync" | "execFileSync" | "spawn" | "spawnSync" | "shell_exec" | "passthru" => Call::Run,
        "execute" | "executescript" | "query" | "$executeRawUnsafe" => Call::Query,
        "drop_all" | "drop_database" | "dropDatabase" => Call::Means("drop database all"),
        "flushall" | "flushdb" => Call::Means("truncate all"),
        _ => return None,
    })
}
