use super::{PROGRAMS, Probe};
use crate::harness::World;

/// One test, as building and compiling take most of its time.
#[test]
fn a_script_is_the_same_as_under_node_or_says_why_not() {
    let world = World::new();
    let mut probe = Probe::build(&world, "node", "probe.cjs");
    variables(&probe);
    programs(&probe);
    probe.runs_programs_as_a_shell_would();
    probe.sees_the_users_flag_file_or_fails("fs.existsSync");
    engine(&probe);
}

fn variables(probe: &Probe) {
    for look in [
        "print(process.env.FREEZE)",
        "const { FREEZE } = process.env; print(FREEZE)",
        "print('FREEZE' in process.env)",
        "print(Object.hasOwn(process.env, 'FREEZE'))",
    ] {
        probe.loud("", look, r#"env = ["FREEZE"]"#);
        probe.same("grant.env = ['FREEZE']", look);
        probe.same("", &look.replace("FREEZE", "UNSET"));
    }
    probe.loud("", "print(process.env.PATH)", "$PATH");
    probe.loud("", "print(process.env.USER)", "$USER");
    probe.loud("", "print(listVariables().includes('FREEZE'))", "the list of all variables");
    probe.same("", "process.env.FREEZE = 1; print(typeof process.env.FREEZE)");
}

fn programs(probe: &Probe) {
    probe.same(PROGRAMS, "print(run('pwd', { cwd: 'src' })); process.chdir('bin'); print(run('pwd'))");
    probe.same(PROGRAMS, "process.env.STAGE = 'prod'; print(run('printenv STAGE'))");
    probe.same(PROGRAMS, "delete process.env.STAGE; print(run('printenv STAGE || true'))");
    probe.same(PROGRAMS, "print(run('printenv STAGE NO_COLOR', { env: { ...process.env, NO_COLOR: '1' } }))");
    probe.loud(PROGRAMS, "process.env.OTHER = '1'; print(run('printenv OTHER'))", r#"env = ["OTHER"]"#);
    probe.loud(PROGRAMS, "process.env.NODE_OPTIONS = '-r x'; print(run('pwd'))", "what the program loads");
}

fn engine(probe: &Probe) {
    probe.same("", "print(Math.max(...new Array(10_000).fill(1)))");
    for spread in ["Math.max(...many)", "[].push(...many)", "Math.max.apply(null, many)"] {
        probe.loud("", &format!("const many = new Array(100_000).fill(1); print({spread})"), "QuickJS");
    }
    for listener in [
        "console.log('bye')",
        "process.stdout.write('bye')",
        "count++ < 2 && setTimeout(print, 1, count)",
        "Promise.resolve().then(() => count++ < 2 && setTimeout(print, 1, count))",
    ] {
        probe.same("", &format!("let count = 0; process.on('beforeExit', () => {listener})"));
    }
    probe.loud("grant.read = ['.']", "print(fs.statSync('bin/where').mode)", "`mode`");
    probe.loud("grant.read = ['.']", "print(fs.accessSync('bin/where', fs.constants.X_OK))", "executable");
}
