#!/bin/sh
# A CI step: runs a campaign on the lab's boards, and exits as `mutrig run` does.
# Usage: ci.sh CAMPAIGN LABEL, with MUTRIG_SERVER, MUTRIG_TOKEN and a BUILD_ID in the environment.
set -eu

# With a key, a step that is started again follows its first job and does not queue another.
exec mutrig run "$1" --target "$2" --server "$MUTRIG_SERVER" --key "$BUILD_ID" --json >mutrig.json
