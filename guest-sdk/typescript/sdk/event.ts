import * as context from "hookcell:plugin/context@1.0.0";
import * as event from "hookcell:plugin/event@1.0.0";

import { type Json, readTool, type Tool } from "./tool.ts";

const SHELL_TOOLS = ["Bash", "Monitor", "PowerShell"];

/**
 * The event that a hook is judging, and what the hook may know of its surroundings.
 *
 * Each member fetches only the field that it names, so a large event costs nothing until it is read.
 */
export class Event {
  /** `PreToolUse`, `Stop` and so on. Agents add events, so expect unknown names. */
  get name(): string {
    return this.#text("hook_event_name") ?? "";
  }

  get sessionId(): string {
    return this.#text("session_id") ?? "";
  }

  /** The agent's working folder, which follows its `cd`. */
  get cwd(): string {
    return this.#text("cwd") ?? this.projectRoot;
  }

  get toolName(): string | undefined {
    return this.#text("tool_name");
  }

  /** The tool call with its typed input, on the events that have one. */
  get tool(): Tool | undefined {
    const { toolName, command } = this;
    if (command !== undefined) return { kind: "Shell", command };
    return toolName === undefined ? undefined : readTool(toolName, (...key) => this.get("tool_input", ...key));
  }

  /** The command line of any tool that runs a shell. */
  get command(): string | undefined {
    return SHELL_TOOLS.includes(this.toolName ?? "") ? this.#text("tool_input", "command") : undefined;
  }

  /** The file or folder that a file tool names, as the agent wrote it. */
  get filePath(): string | undefined {
    const input = (key: string) => this.#text("tool_input", key);
    return input("file_path") ?? input("notebook_path") ?? input("path");
  }

  get prompt(): string | undefined {
    return this.#text("prompt");
  }

  /** What the tool returned, on PostToolUse. */
  get toolResponse(): Json | undefined {
    return this.get("tool_response");
  }

  /** Any field, by its path of keys, or with no key the whole event. A missing or null field is `undefined`. */
  get<T = Json>(...path: string[]): T | undefined {
    return JSON.parse(event.field(path) ?? "null") ?? undefined;
  }

  /** The agent that sent the event, such as `claude`. Events have Claude Code's shape whichever it is. */
  get agent(): string {
    return event.agent();
  }

  /** The event as its agent sent it. */
  get original(): Json {
    return JSON.parse(event.original());
  }

  /**
   * The hook's `config` table, laid over `defaults`. A key that `defaults` lacks, or a value of another type than
   * its default, is an error. With no defaults the table is given as it is.
   */
  config<T extends object = Record<string, Json>>(defaults?: T): T {
    const given = JSON.parse(context.config());
    const typeOf = (value: unknown) => (Array.isArray(value) ? "array" : typeof value);
    for (const [key, value] of defaults ? Object.entries(given) : []) {
      const where = `in \`config\` of [hooks.${this.hookName}]: \`${key}\``;
      if (!Object.hasOwn(defaults as T, key)) throw new TypeError(`${where} is unknown`);
      const expected = typeOf(Reflect.get(defaults as T, key) ?? value);
      if (typeOf(value) !== expected) throw new TypeError(`${where} must be of type ${expected}`);
    }
    return { ...defaults, ...given };
  }

  /** The hook's name in `hookcell.toml`. */
  get hookName(): string {
    return context.hookName();
  }

  /** Where the hook is configured: `managed`, `user`, `project` or `command-line`. Expect other names too. */
  get hookLayer(): string {
    return context.hookLayer();
  }

  /** The file that holds the hook's table. A hook on the command line has none. */
  get configFile(): string | undefined {
    return context.configFile() ?? undefined;
  }

  /** Whether writes, programs, requests and notifications are only listed, as under `hookcell explain`. */
  get isDryRun(): boolean {
    return context.isDryRun();
  }

  get projectRoot(): string {
    return context.projectRoot();
  }

  /** The name of the user's home folder. Its content needs a grant. */
  get home(): string {
    return context.home();
  }

  /**
   * Where `path` leads once `~`, the working folder and symbolic links are resolved. The host answers only for
   * `home`, `projectRoot` and a path that the event names: a file tool's, or a word of a shell command or prompt.
   */
  realPath(path: string): string | undefined {
    return context.realPath(path.toWellFormed()) ?? undefined;
  }

  #text(...path: string[]): string | undefined {
    const value = this.get(...path);
    return typeof value === "string" ? value : undefined;
  }
}
