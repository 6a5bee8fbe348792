#!/bin/sh
# Usage: completions.sh FOLDER
# Writes the script that completes commands in each shell.
set -eu
mkdir -p "$1"
for shell in bash zsh fish; do
	CGO_ENABLED=0 go run -trimpath ./cmd/montemesh completion $shell >"$1/montemesh.$shell"
done
