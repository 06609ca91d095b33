#!/usr/bin/env bash
# Usage: packaging/linux/describe.sh OPSCOPE_CLI FOLDER
# Writes the man pages, the changelog and the shell completion that are installed.
set -euo pipefail
here=$(dirname "$0")

"$1" --man-page | gzip -9n >"$2/opscope-cli.1.gz"
"$1" --bash-completion >"$2/completion.bash"
gzip -9n <"$here/opscope.1" >"$2/opscope.1.gz"
gzip -9n <"$here/changelog" >"$2/changelog.gz"
