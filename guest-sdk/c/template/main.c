/* A plain program: the event comes on stdin, and the exit code and stdout are the answer. */
#include <stdio.h>
#include <string.h>

#include "event.h"

int main(void) {
    const char *command = json_text(json_member(json_member(event_read(), "tool_input"), "command"));
    if (!command) return 0;

    if (strstr(command, "git reset --hard")) {
        fputs("A hard reset discards uncommitted work.\n", stderr);
        return 2;
    }
    if (strstr(command, "npm publish")) {
        puts("{\"hookSpecificOutput\": {\"hookEventName\": \"PreToolUse\", \"permissionDecision\": \"ask\","
             " \"permissionDecisionReason\": \"Publishing cannot be undone.\"}}");
    }
    return 0;
}
