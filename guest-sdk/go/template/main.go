// A plain program: the event comes on stdin, and the exit code and stdout are the answer.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
)

type event struct {
	// A map, because a struct's field would also take a key in another case, such as "Command".
	ToolInput map[string]any `json:"tool_input"`
}

func main() {
	var e event
	if err := json.NewDecoder(os.Stdin).Decode(&e); err != nil {
		fail(err)
	}
	switch command, _ := e.ToolInput["command"].(string); {
	case strings.Contains(command, "git reset --hard"):
		deny("A hard reset discards uncommitted work.")
	case strings.Contains(command, "npm publish"):
		ask("Publishing cannot be undone.")
	}
}

func deny(reason string) {
	fmt.Fprintln(os.Stderr, reason)
	os.Exit(2)
}

func ask(reason string) {
	answer := map[string]any{"hookSpecificOutput": map[string]string{
		"hookEventName":            "PreToolUse",
		"permissionDecision":       "ask",
		"permissionDecisionReason": reason,
	}}
	if err := json.NewEncoder(os.Stdout).Encode(answer); err != nil {
		fail(err)
	}
}

// fail leaves the outcome to the hook's on-error. A panic would exit with 2, which denies.
func fail(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}
