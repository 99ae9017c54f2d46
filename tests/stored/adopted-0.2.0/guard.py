import json
import os
import sys

if os.environ.get("DEPLOY_TOKEN") and "deploy" in json.load(sys.stdin)["tool_input"]["command"]:
    print("No deploys.", file=sys.stderr)
    sys.exit(2)
