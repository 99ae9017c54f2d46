// `process.env`, which holds only what is granted. The host hears of each name that a script looks for in vain.

import { missedVariable } from "hookcell:plugin/posix@1.0.0";
import * as program from "hookcell:plugin/program@1.0.0";

type Variables = Record<string, string | undefined>;

const values: Variables = {};
/** The names that the call started with. It is unset while the snapshot is made, when there is no host to tell. */
let given: string[] | undefined;
/** Whether the script has gone through all variables, and not so as to hand them to a program. */
let wasListed = false;

function reportIfMissing(name: string | symbol): void {
  if (given && typeof name === "string" && !(name in values)) missedVariable(name.toWellFormed());
}

/** Packages list the variables to find settings of their own, as `debug` does on loading. */
function isCalledByAuthor(): boolean {
  const caller = new Error().stack?.split("\n")[1];
  return caller !== undefined && !caller.includes("node_modules/");
}

export const env: Variables = new Proxy(values, {
  get(_, name) {
    reportIfMissing(name);
    return Reflect.get(values, name);
  },
  has(_, name) {
    reportIfMissing(name);
    return Reflect.has(values, name);
  },
  getOwnPropertyDescriptor(_, name) {
    reportIfMissing(name);
    return Reflect.getOwnPropertyDescriptor(values, name);
  },
  set: (_, name, value) => Reflect.set(values, name, String(value)),
  ownKeys() {
    wasListed ||= given !== undefined && isCalledByAuthor();
    return Reflect.ownKeys(values);
  },
});

export function startVariables(variables: [string, string][]): void {
  variables.forEach((variable) => (values[variable[0]] = variable[1]));
  given = Object.keys(values);
}

export function finishVariables(): void {
  if (wasListed) program.unsupported("the list of all variables, which has only the granted ones");
}

/** The variables that a program would natively get, and with no value those that it would lose. */
export function variablesForProgram(chosen?: Variables): [string, string | null][] {
  const wanted = { ...(chosen ?? values) };
  if (chosen) wasListed = false;
  const names = new Set([...Object.keys(wanted), ...(given ?? [])]);
  const valueOf = (name: string) => (wanted[name] === undefined ? null : String(wanted[name]).toWellFormed());
  return [...names].map((name) => [name.toWellFormed(), valueOf(name)]);
}
