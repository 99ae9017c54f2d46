// Uses each part of the SDK. The command of the event names the part.
import { CapabilityError, env, type Event, exec, hook, http, socket, State, transcript, Verdict } from "hookcell";

function explode(): never {
  throw new RangeError("too far");
}

const parts: Record<string, (event: Event) => Verdict | Promise<Verdict>> = {
  crash: explode,
  nothing: () => undefined as never,
  effects: () => Verdict.ask("half \ud800").tellUser("told").addContext("given").rewriteInput({ command: "ls" }),
  config: (event) => Verdict.deny(JSON.stringify(event.config({ limit: 1, words: ["a"] }))),
  refused() {
    try {
      socket.call("ui", "hello");
      return Verdict.pass();
    } catch (error) {
      return Verdict.deny(`${error instanceof CapabilityError && error.refused}`);
    }
  },
  async granted(event) {
    const calls = State.lasting<number>("../calls");
    calls.save((calls.load() ?? 0) + 1);
    await new Promise((resolve) => setTimeout(resolve, 1));
    const facts = [
      calls.load(),
      env.get("LEVEL"),
      exec.run("echo", { text: ["é", "b"] }).text(),
      exec.runCommand(["printenv", "LEVEL"], "", { folder: "..", variables: { LEVEL: "low" } }).text(),
      http.send(event.config<{ url: string }>().url, { json: [1] }).json(),
      [...transcript.linesFromEnd()].map((line) => line.length),
    ];
    return Verdict.deny(JSON.stringify(facts));
  },
};

export default hook((event) =>
  event.command ? parts[event.command](event) : Verdict.deny(JSON.stringify(event.tool)),
);
