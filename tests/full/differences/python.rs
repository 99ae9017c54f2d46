use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use super::{PROGRAMS, Probe};
use crate::harness::{World, assert_contains, concurrently, events};
use crate::python::python;

/// One test, as building and compiling take most of its time.
#[test]
fn a_script_is_the_same_as_under_python_or_says_why_not() {
    let world = World::new();
    let mut probe = Probe::build(&world, &python(), "probe.py");
    variables(&probe);
    programs(&probe);
    probe.runs_programs_as_a_shell_would();
    probe.sees_the_users_flag_file_or_fails("os.path.exists");
    temporary_files(&probe);
    modes(&probe);
    locks(&probe);
    interpreter(&probe);
}

fn variables(probe: &Probe) {
    for look in [
        "print(os.environ.get('FREEZE'))",
        "print(os.getenv('FREEZE', 'no'))",
        "print('FREEZE' in os.environ)",
        "print(os.path.expandvars('${FREEZE}'))",
        "print(os.environ.copy().get('FREEZE'))",
        "print(os.environb.get(b'FREEZE'))",
    ] {
        probe.loud("", look, r#"env = ["FREEZE"]"#);
        probe.same("grant.env = ['FREEZE']", look);
        probe.same("", &look.replace("FREEZE", "UNSET"));
    }
    probe.loud("", "print(os.environ['PATH'])", "$PATH");
    probe.loud("", "print(getpass.getuser())", "$USER");
    for all in ["dict(os.environ)", "list(os.environ.copy())"] {
        probe.loud("", &format!("print('FREEZE' in {all})"), "the list of all variables");
    }
}

fn programs(probe: &Probe) {
    probe.same(PROGRAMS, "print(run('pwd', cwd='src')); os.chdir('bin'); print(run('pwd'))");
    probe.same(PROGRAMS, "os.environ['STAGE'] = 'prod'; print(run('printenv STAGE'))");
    probe.same(PROGRAMS, "del os.environ['STAGE']; print(run('printenv STAGE'))");
    probe.same(PROGRAMS, "print(run('printenv STAGE NO_COLOR', env={**os.environ, 'NO_COLOR': '1'}))");
    probe.loud(PROGRAMS, "os.environ['OTHER'] = '1'; print(run('printenv OTHER'))", r#"env = ["OTHER"]"#);
    probe.loud(PROGRAMS, "os.environ['PYTHONPATH'] = 'x'; print(run('pwd'))", "what the program loads");
    probe.loud("grant.exec.checker = ['checker']", "print(shutil.which('checker'))", "./.venv/bin/checker");
    probe.loud(PROGRAMS, "print(shutil.which('where', path='bin'))", "search path");
}

fn temporary_files(probe: &Probe) {
    probe.loud("grant.state = true", "print(glob.glob('/tmp/*.none'))", r#"read = ["/tmp"]"#);
    // Natively they go to `TMPDIR` or `/tmp`, and the script clears them away at the very end.
    let litter = "files = [tempfile.mkstemp()[1] for _ in range(20)]; print(len(files)); list(map(os.remove, files))";
    probe.same("grant.state = true", litter);
    probe.loud("grant.state = true\nlimits.disk = '40KiB'", litter, "`limits.disk`");
}

fn modes(probe: &Probe) {
    fs::set_permissions(probe.world.write("private", ""), Permissions::from_mode(0o600)).unwrap();
    symlink("private", probe.world.path("link")).unwrap();
    for facts in [
        "[os.stat(name).st_mode for name in ('private', 'bin/where', 'bin', 'link', __file__)]",
        "os.lstat('link').st_mode, Path('private').stat().st_uid, (it := os.stat('private')).st_mtime_ns // 10**9 == it[8] > 0",
        "os.fstat(os.open('private', os.O_RDONLY)).st_mode, [it.stat().st_mode for it in os.scandir('bin')]",
        "os.fstat((file := open('private')).fileno()).st_mode",
        "[os.access(name, os.X_OK) for name in ('private', 'bin/where', 'none')], os.access('private', os.R_OK)",
        "os.path.samefile('link', 'private'), os.path.samefile('link', 'bin/where')",
    ] {
        probe.same("grant.read = ['.']", &format!("print({facts})"));
    }
    fs::remove_file(probe.world.path("link")).unwrap();
    probe.loud("", "print(os.access('bin/where', os.X_OK))", "may not read");
}

fn locks(probe: &Probe) {
    let (world, grant) = (probe.world, "grant.write = ['out']");
    let held = File::open(world.write("out/count", "0")).unwrap();
    let attempt = "try: print(fcntl.flock(file := open('out/count'), fcntl.LOCK_EX | fcntl.LOCK_NB))\n\
                   except BlockingIOError: print('busy')";
    held.lock().unwrap();
    assert_eq!(probe.same(grant, attempt), "busy\n");
    held.unlock().unwrap();
    assert_eq!(probe.same(grant, attempt), "None\n");
    probe.loud(grant, "print(fcntl.lockf(file := open('out/count'), fcntl.LOCK_SH))", "`fcntl.lockf`");

    // Two hooks of one script, and the script itself, all at once.
    let count = "import time; file = open('out/count', 'r+'); fcntl.flock(file, fcntl.LOCK_EX); count = int(file.read()); \
                 time.sleep(0.2); file.seek(0); file.write(str(count + 1)); file.flush()";
    let hook = |event| {
        format!(
            "[hooks.{event}]\nplugin = {:?}\nevents = ['{event}']\nargs = [{count:?}]\n{grant}\n",
            probe.script.wasm
        )
    };
    world.configure(&(hook("Stop") + &hook("SessionEnd")));
    concurrently(9, |index| match index % 3 {
        0 => world.run(&events::named("Stop")).assert_pass(),
        1 => world.run(&events::named("SessionEnd")).assert_pass(),
        _ => probe.script.native(&[count], &probe.event).assert_pass(),
    });
    assert_eq!(world.read("out/count"), "9");
}

fn interpreter(probe: &Probe) {
    probe.same("", "print(sys.maxsize, 'abc'[:sys.maxsize], os.path.expanduser('~/a'))");
    for (statement, lack) in [
        ("print(csv.field_size_limit(sys.maxsize))", "over 32 bits"),
        ("print(os.path.expanduser('~root'))", "the home folder of `root`"),
        ("print(Path('~root/a').expanduser())", "the home folder of `root`"),
        ("print(socket.gethostname())", "the machine's name"),
        ("print(platform.node())", "the machine's name"),
        ("print(platform.machine())", "the machine's name or kind"),
        ("print(shutil.disk_usage('.'))", "`shutil.disk_usage`"),
        ("print(os.getresuid)", "`os.getresuid`"),
    ] {
        probe.loud("", statement, lack);
    }
    // The machine's own Python may lack these too, so the sandbox's run is all that is judged.
    for (statement, lack) in [
        ("ast.Str", "`ast.Str`"),
        ("from ast import Num", "`ast.Num`"),
        ("ast.parse('1').body[0].value.n", "`ast.Constant.n`"),
        ("class Finder(ast.NodeVisitor): visit_Str = print", "`visit_Str`"),
    ] {
        assert_contains(probe.script.sandboxed("", &[statement], &probe.event)["failure"].as_str().unwrap(), lack);
    }
}
