#!/usr/bin/env bash
# Runs vitest-mcp for the event, and exits as it does.
set -euo pipefail

# add_lines makes one argument of each line that is not blank. The shell reads nothing in it.
add_lines() {
	local line
	while read -r line; do
		[[ -z $line ]] || args+=("$line")
	done <<<"${1//$'\r'/}"
}

if [[ -n $INPUT_REPORTS ]]; then args=(report); else args=(coverage); fi
args+=("--output=markdown=$MARKDOWN_FILE")

# A schedule or a tag brings no change, so the whole project is all there is to judge.
case $GITHUB_EVENT_NAME:$GITHUB_REF in
pull_request*:* | merge_group:* | push:refs/heads/*)
	args+=(--changed)
	[[ -z $INPUT_PATCH_THRESHOLD ]] || args+=("--patch-threshold=$INPUT_PATCH_THRESHOLD")
	[[ -n $INPUT_REPORTS || $INPUT_WHOLE_PROJECT == false ]] || args+=(--whole-project)
	;;
esac

if [[ -n $RESULTS_DIR ]]; then
	args+=("--cache-dir=$RESULTS_DIR")
	# The payload of a schedule may lack the default branch, which is the only one that it runs on.
	if [[ $GITHUB_EVENT_NAME == schedule || $GITHUB_REF == "refs/heads/$DEFAULT_BRANCH" ]]; then
		[[ -z $INPUT_VERIFY || $INPUT_VERIFY == 0 ]] || args+=("--verify=$INPUT_VERIFY")
	fi
fi

add_lines "$INPUT_ARGS"
if [[ -n $INPUT_REPORTS ]]; then
	args+=(--)
	add_lines "$INPUT_REPORTS"
fi

echo "$BIN_DIR" >>"$GITHUB_PATH"
cd -- "$INPUT_WORKING_DIRECTORY"
exec "$BIN_DIR/vitest-mcp" "${args[@]}"
