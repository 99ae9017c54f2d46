export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** A tool call and its input. Switch on `kind`. */
export type Tool =
  /** Bash, Monitor or PowerShell. */
  | { kind: "Shell"; command: string }
  | { kind: "Read"; filePath: string }
  | { kind: "Write"; filePath: string; content: string }
  | { kind: "Edit"; filePath: string; oldString: string; newString: string }
  | { kind: "NotebookEdit"; notebookPath: string; newSource: string }
  | { kind: "Glob" | "Grep"; pattern: string; path?: string }
  | { kind: "WebFetch"; url: string }
  | { kind: "Agent"; prompt: string; subagentType?: string }
  | { kind: "Mcp"; server: string; tool: string; input: Json }
  | { kind: "Other"; name: string; input: Json };

/** `field` gives a member of `tool_input`, or with no key all of it. */
export function readTool(name: string, field: (...key: string[]) => Json | undefined): Tool {
  const optional = (key: string) => {
    const value = field(key);
    if (value === undefined || typeof value === "string") return value;
    throw new TypeError(`the event's \`tool_input.${key}\` is not a string`);
  };
  const text = (key: string) => optional(key) ?? "";
  switch (name) {
    case "Read":
      return { kind: name, filePath: text("file_path") };
    case "Write":
      return { kind: name, filePath: text("file_path"), content: text("content") };
    case "Edit":
      return { kind: name, filePath: text("file_path"), oldString: text("old_string"), newString: text("new_string") };
    case "NotebookEdit":
      return { kind: name, notebookPath: text("notebook_path"), newSource: text("new_source") };
    case "Glob":
    case "Grep":
      return { kind: name, pattern: text("pattern"), path: optional("path") };
    case "WebFetch":
      return { kind: name, url: text("url") };
    case "Agent":
      return { kind: name, prompt: text("prompt"), subagentType: optional("subagent_type") };
  }
  const [, server, tool] = /^mcp__(.*?)__(.*)$/.exec(name) ?? [];
  const input = field() ?? null;
  return tool === undefined ? { kind: "Other", name, input } : { kind: "Mcp", server, tool, input };
}
