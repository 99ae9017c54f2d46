use guard_kit::{Places, Rule, Zone};
use shell_analysis::text::any_matches;
use shell_analysis::{Run, path};

pub const DISCARD: Rule =
    Rule::deny("git-discard", "discard uncommitted changes for good", "`git stash` clears them too and keeps a copy.")
        .commands(&[
            "git reset --hard",
            "git checkout|switch -f|--force|--discard-changes",
            "git checkout .. * -- !-b|-B|--ours|--theirs|-p|--patch",
            "git checkout * * !-b|-B|-t|--track|--orphan|--conflict|--ours|--theirs|-p|--patch",
            // Alone, a path is told from a branch by its look.
            "git checkout .. .*|*/.*|:/|*/|*.?s|*.?sx|*.json|*.py|*.rb|*.go|*.java|*.c|*.h|*.cpp|*.php|*.css|*.html|\
     *.md|*.yml|*.yaml|*.toml|*.lock|*.txt|*.sh|*.sql|*.vue|*.svelte|*.scss|*.kt|*.swift|*.ex|*.exs|*.dart|\
     *.xml|*.gradle|*.tf|*.mjs|*.ipynb|go.mod|go.sum|*Makefile|*Dockerfile|Gemfile \
     !-b|-B|-t|--track|--orphan|--ours|--theirs|-p|--patch",
            "git restore !-S|--staged|--ours|--theirs|-p|--patch",
            "git restore -W|--worktree",
            "git checkout-index -f|--force !--prefix",
            "git read-tree --reset -u",
            "git rm .. .|./ -f|--force !--cached|-n",
            "git worktree remove -f|--force",
            "git submodule deinit -f|--force",
        ])
        .unless(|run, places| in_temporary_folder(run, places) || only_switches(run));

pub const DISCARD_WORKTREE: Rule = Rule::ask(
    "worktree-discard",
    "lose the uncommitted files and unmerged commits of the agent's worktree",
    "Keep the worktree, or commit and merge its work first.",
);

pub const CLEAN: Rule = Rule::deny(
    "git-clean",
    "delete untracked files, of which git has no copy",
    "List them with `git clean -n` and delete those meant, or use `git stash -u`.",
)
.commands(&["git clean -f|--force|-d|-x !-n|-i|--interactive"])
.unless(in_temporary_folder);

pub const DROP_STASH: Rule = Rule::deny(
    "git-drop-stash",
    "throw stashed work away",
    "Leave the stash, or use `git stash pop`, which drops it only once it is applied.",
)
.commands(&["git stash drop|clear"])
.unless(in_temporary_folder);

pub const DELETE_BRANCH: Rule = Rule::deny(
    "git-delete-branch",
    "delete a branch even if its commits are nowhere else",
    "`git branch -d` deletes only what is merged.",
)
.commands(&["git branch -D !-r|--remotes", "git branch -d|--delete -f|--force", "git update-ref -d"])
.unless(in_temporary_folder);

pub const FORCE_PUSH: Rule = Rule::deny(
    "git-force-push",
    "overwrite commits on the remote, including other people's",
    "Use `--force-with-lease`.",
)
.commands(&["git push -f|--force|--mirror !-n", "git push .. +* !-n|--force-with-lease"]);

pub const DELETE_REMOTE: Rule = Rule::ask(
    "git-delete-remote",
    "delete a branch or tag on the remote",
    "Make sure that it is merged and that no one else uses it.",
)
.commands(&["git push -d|--delete|--prune !-n", "git push .. :?* !-n"]);

pub const ERASE_HISTORY: Rule = Rule::deny(
    "git-erase-history",
    "rewrite all history, or erase the records by which lost commits are found",
    "Do it in a fresh clone, or leave it to the user.",
)
.commands(&[
    "git reflog expire|delete|drop !-n",
    "git gc --prune=now|--prune=all",
    "git prune !-n",
    "git filter-branch|filter-repo !--analyze",
    "git-filter-repo !--analyze",
])
.unless(in_temporary_folder);

/// A last `--` says that what came before is a branch.
fn only_switches(run: &Run) -> bool {
    run.matches("git checkout !-f|--force") && run.args.last().is_some_and(|last| last == "--")
}

/// A clone made for an experiment holds no work.
fn in_temporary_folder(run: &Run, places: &Places) -> bool {
    let (own_options, subcommand) = run.split_at_subcommand();
    let is_redirected = own_options.iter().any(|option| any_matches("--git-dir*|--work-tree*", option))
        || run.environment.iter().any(|(name, _)| any_matches("GIT_DIR|GIT_WORK_TREE", name));
    let tree = match subcommand {
        [worktree, _remove, rest @ ..] if worktree == "worktree" => rest.iter().find(|arg| !arg.starts_with('-')),
        _ => None,
    };
    let folder = path::resolve(&run.folder(), tree.map_or("", String::as_str));
    !is_redirected && places.zone(&places.unlinked(folder)) == Zone::Temporary
}
