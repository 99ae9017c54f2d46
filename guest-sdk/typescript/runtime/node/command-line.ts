// A command line as the words of one program. Whatever needs a real shell is reported.

import { unsupported } from "../gaps.ts";

export interface Command {
  words: string[];
  /** Where the program's stdout and stderr go: to the caller's stream 1 or 2, or nowhere. */
  targets: [stdout: 1 | 2 | null, stderr: 1 | 2 | null];
  /** It ends in `|| true`. */
  alwaysSucceeds?: boolean;
}

const REDIRECTION = /([12]?)>(?:[ \t]*\/dev\/null|&([12]))(?=[ \t]|$)/y;
/** Bare characters, `{…}` as in git's `@{u}`, an escape, or quotes in which nothing expands. */
const PIECE = /[^\s'"\\$`|&;<>()*?[{}]+|\{[\w-]*\}|\\([^\n])|'([^']*)'|"((?:[^"\\$`]|\\[^\n])*)"/y;
const OR_TRUE = /\s*\|\|\s*true$/;
/** An assignment, or a command that only a shell has. */
const SHELL_ONLY = /^(\w+=.*|cd|command|eval|exec|exit|export|source|type|\.|!|:)$/;

export function parseCommandLine(line: string): Command {
  const command: Command = { words: [], targets: [1, 2], alwaysSucceeds: OR_TRUE.test(line.trim()) };
  const text = line.trim().replace(OR_TRUE, "");
  const needsShell = () => unsupported(`the command line \`${line}\`, which needs a shell`);
  let index = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = index;
    const match = pattern.exec(text);
    index += match?.[0].length ?? 0;
    return match;
  };

  while (index < text.length) {
    const redirection = take(REDIRECTION);
    if (redirection) {
      const [, from, to] = redirection;
      command.targets[Number(from || 1) - 1] = to ? command.targets[Number(to) - 1] : null;
    } else {
      if ("~#".includes(text[index])) needsShell();
      let word = "";
      for (let piece; (piece = take(PIECE));) {
        const [bare, escaped, single, double] = piece;
        word += escaped ?? single ?? double?.replace(/\\([$`"\\])/g, "$1") ?? bare;
      }
      command.words.push(word);
    }
    if (!take(/[ \t]+|$/y)) needsShell();
  }
  if (SHELL_ONLY.test(command.words[0] ?? ":")) needsShell();
  return command;
}
