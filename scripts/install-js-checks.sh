#!/bin/sh
# Installs Biome and TypeScript into .tools/js. Only `make test` needs them, and so Node.
set -eu
cd "$(dirname "$0")/.."
[ -x .tools/js/node_modules/.bin/tsc ] && exit 0
if ! command -v npm >/dev/null; then
    echo "Checking the JavaScript needs Node.js and npm. Install them, then try again." >&2
    exit 1
fi
npm install --silent --no-audit --no-fund --prefix .tools/js @biomejs/biome@2.6.11 typescript@7.1.2
