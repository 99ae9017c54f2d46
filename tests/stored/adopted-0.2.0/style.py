import json
import sys

if "npm " in json.load(sys.stdin)["tool_input"]["command"]:
    print("Use pnpm.", file=sys.stderr)
    sys.exit(2)
