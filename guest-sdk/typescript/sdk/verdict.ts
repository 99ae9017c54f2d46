import * as effects from "hookcell:plugin/effects@1.0.0";

type Decision = "pass" | "ask" | "deny" | "approve";
type Effect = [name: keyof typeof effects, text: string];

/** A hook's whole answer: a decision, and any effects beside it. Each method gives a new verdict. */
export class Verdict {
  readonly decision: Decision;
  readonly reason: string | undefined;
  readonly effects: readonly Effect[];

  private constructor(decision: Decision, reason?: string, effects: Effect[] = []) {
    this.decision = decision;
    this.reason = reason;
    this.effects = effects;
  }

  /** No objection. This is not approval: the agent's own permission checks still apply. */
  static pass(): Verdict {
    return new Verdict("pass");
  }

  /** The user decides. Where the agent cannot ask, a guarded action is denied. */
  static ask(reason: string): Verdict {
    return new Verdict("ask", reason);
  }

  static deny(reason: string): Verdict {
    return new Verdict("deny", reason);
  }

  /** Skips the agent's permission prompt on PreToolUse. Needs the `approve` power. */
  static approve(reason: string): Verdict {
    return new Verdict("approve", reason);
  }

  /** Shows text to the user, never to the model. */
  tellUser(text: string): Verdict {
    return this.#with("tellUser", text);
  }

  /** Gives text to the model. Needs the `context` power. */
  addContext(text: string): Verdict {
    return this.#with("addContext", text);
  }

  /** Replaces the whole `tool_input` on PreToolUse. Needs the `rewrite` power. */
  rewriteInput(input: object): Verdict {
    return this.#with("rewriteInput", JSON.stringify(input));
  }

  /** Replaces `tool_response`, in the same shape, on PostToolUse. Needs the `rewrite` power. */
  rewriteOutput(output: unknown): Verdict {
    return this.#with("rewriteOutput", JSON.stringify(output));
  }

  /** Ends the agent's turn, and denies a guarded action. Without the `halt` power it does only the latter. */
  halt(reason: string): Verdict {
    return this.#with("halt", reason);
  }

  #with(...effect: Effect): Verdict {
    return new Verdict(this.decision, this.reason, [...this.effects, effect]);
  }
}

/** Hands the effects to the host, and leaves the decision to return. The host takes no half of a surrogate pair. */
export function deliver(verdict: Verdict): { tag: Decision; val: string } {
  for (const [name, text] of verdict.effects) effects[name](String(text).toWellFormed());
  return { tag: verdict.decision, val: String(verdict.reason ?? "").toWellFormed() };
}
