from hookcell import Event, Verdict


def check(event: Event) -> Verdict:
    command = event.command or ""
    if "git reset --hard" in command:
        return Verdict.deny("A hard reset discards uncommitted work.")
    if "npm publish" in command:
        return Verdict.ask("Publishing cannot be undone.")
    return Verdict.pass_()
