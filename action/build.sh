#!/usr/bin/env bash
# Builds the binary from the action's own source, whatever the job has set for a Go project of its own.
set -euo pipefail

unset GOOS GOARCH GOFLAGS
export CGO_ENABLED=0 GOTOOLCHAIN=auto GOWORK=off
# Results are reused by the same binary only, so the same source must give the same bytes wherever it lies.
go -C "$GITHUB_ACTION_PATH" build -trimpath -buildvcs=false -o "$BIN_DIR/" ./cmd/vitest-mcp
