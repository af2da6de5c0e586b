#!/usr/bin/env bash
# Checks the inputs, and gives the later steps their folders and cache keys. All folders are outside the workspace.
set -euo pipefail

fail() {
	echo "::error title=vitest-mcp::$1"
	exit 2
}
check_boolean() { [[ $2 == true || $2 == false ]] || fail "The input $1 must be true or false."; }
output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }
digest() { git hash-object --stdin | cut -c 1-16; }

check_boolean cache "$INPUT_CACHE"
check_boolean comment "$INPUT_COMMENT"
check_boolean whole-project "$INPUT_WHOLE_PROJECT"
[[ -d $INPUT_WORKING_DIRECTORY ]] || fail "The input working-directory names no folder; check out the project first."
command -v git >/dev/null || fail "git is not on PATH; install it before actions/checkout."

# A branch or a tag of the action may move, so the binary is known by its source. A build in place is no source.
source=$(cd "$GITHUB_ACTION_PATH" &&
	find . \( -name '.?*' -o -name node_modules -o -path './vitest-mcp*' \) -prune -o -type f -exec cksum {} + |
	LC_ALL=C sort | digest)
output bin "$RUNNER_TEMP/vitest-mcp/bin"
output binary-key "vitest-mcp-binary-$RUNNER_OS-$RUNNER_ARCH-$source"

# A Go that knows GOTOOLCHAIN fetches the version that it needs. Setting up another would change the job's PATH.
if [[ -z $(go -C "$RUNNER_TEMP" env GOTOOLCHAIN 2>/dev/null) ]]; then
	output missing-go "$(sed -n 's/^go \([0-9]*\.[0-9]*\).*/\1/p' "$GITHUB_ACTION_PATH/go.mod")"
fi

use=$(printf '%s\0' "$INPUT_WORKING_DIRECTORY" "$INPUT_NAME" | digest)
folder=$RUNNER_TEMP/vitest-mcp/$use
mkdir -p "$folder"
rm -f "$folder/report.md"
output markdown "$folder/report.md"

if [[ $INPUT_CACHE == true && -z $INPUT_REPORTS ]]; then
	# An entry cannot be replaced, so each run saves its own, and restores the latest.
	prefix=vitest-mcp-results-$RUNNER_OS-$RUNNER_ARCH-$use-
	output results "$folder/results"
	output results-prefix "$prefix"
	output results-key "$prefix$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
fi

# Other events, such as pull_request_target, may run a stranger's code under the name of the default branch.
case $GITHUB_EVENT_NAME in
pull_request | push | merge_group | schedule | workflow_dispatch) output may-save "$INPUT_CACHE" ;;
esac

# The token for a fork's pull request cannot write.
if [[ $INPUT_COMMENT == true && $HEAD_REPOSITORY == "$GITHUB_REPOSITORY" ]]; then
	if [[ $INPUT_WORKING_DIRECTORY == . && -z $INPUT_NAME ]]; then
		output mark '<!-- vitest-mcp -->'
	else
		output mark "<!-- vitest-mcp $use -->"
	fi
fi
