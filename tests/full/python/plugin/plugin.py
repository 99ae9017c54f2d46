"""Uses each capability and effect of the SDK, as its config says."""

import random

from hookcell import Event, Refused, Verdict, env, exec, http, notify, socket, state, tool, transcript


def check(event: Event) -> Verdict:
    match event.config["act"]:
        case "capabilities":
            notify.send("title", "body")
            count = state.Entry.lasting("a/b")
            count.save(count.load(0) + 1)
            results = [
                env.get("ROLE"),
                exec.run("greet", {"name": "you", "more": ["and", "me"]}, folder=".", variables={"ROLE": "x"}).text(),
                http.post("https://example.com/hook", {"a": 1}).ok().json()["b"],
                socket.call("ui", "ping").decode(),
                *transcript.lines_from_end(),
                count.load(),
            ]
            return Verdict.pass_().tell_user(" ".join(map(str, results)))
        case "effects":
            assert event.tool == tool.Shell("ls") and event.real_path("ls") == f"{event.project_root}/ls"
            return Verdict.approve("fine").add_context("note").rewrite_input({"command": "ls -l"})
        case "output":
            return Verdict.pass_().rewrite_output({**event.tool_response, "stdout": "hidden"}).halt("enough")
        case "refused":
            try:
                env.get("OTHER")
            except Refused as error:
                return Verdict.ask(str(error))
        case "elsewhere":
            exec.run_command(["echo", "a", "b"], folder="/")
        case "preload":
            exec.run_command(["echo", "a", "b"], variables={"LD_PRELOAD": "x.so"})
        case "misspelt":
            return Verdict("block", "no")
        case "transcript":
            return Verdict.pass_().tell_user(" ".join(str(len(line)) for line in transcript.lines_from_end()))
        case "chance":
            seen = state.Entry.for_session("seen")
            last = seen.load()
            seen.save(random.random())
            return Verdict.deny("repeated") if last == seen.load() else Verdict.pass_()
    raise LookupError("no such act")
