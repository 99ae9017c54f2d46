import { hook, Verdict } from "hookcell";

export default hook(({ command = "" }) => {
  if (command.includes("git reset --hard")) return Verdict.deny("A hard reset discards uncommitted work.");
  if (command.includes("npm publish")) return Verdict.ask("Publishing cannot be undone.");
  return Verdict.pass();
});
