#!/usr/bin/env bash
# Keeps the pull request's comment that holds $MARK up to date. The gate has given the verdict, so this never fails.
set -euo pipefail

warn() {
	echo "::warning title=vitest-mcp::The comment was not written. $1, or set the input comment to false."
	exit 0
}
no_access='Give the job the permission pull-requests: write'

command -v gh >/dev/null || warn "Install gh on the runner"
export GH_HOST=${GITHUB_SERVER_URL#*://} GH_ENTERPRISE_TOKEN=$GH_TOKEN
issues=repos/$GITHUB_REPOSITORY/issues

# Anyone can write the mark in a comment, so the author must match too.
ours='.[] | select(.user.login == "github-actions[bot]" and (.body | contains(env.MARK))) | .id'
id=$(gh api --paginate "$issues/$PULL_REQUEST/comments" --jq "$ours" | tail -n 1) || warn "$no_access"

body=$MARKDOWN_FILE.comment
if [[ -s $MARKDOWN_FILE ]]; then
	cp "$MARKDOWN_FILE" "$body"
elif [[ -n $id ]]; then # the verdict on an earlier commit must not stand
	echo "vitest-mcp has no answer for the latest commit." \
		"[The log]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID) says why." >"$body"
else
	exit 0
fi
printf '\n%s\n' "$MARK" >>"$body"

if [[ -n $id ]]; then
	gh api --silent --method PATCH "$issues/comments/$id" --field "body=@$body" || warn "$no_access"
else
	gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --field "body=@$body" || warn "$no_access"
fi
