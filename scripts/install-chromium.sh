#!/bin/sh
# Makes sure that there is a Chromium: one that is here, else Playwright's, else the system's.
# Usage: install-chromium.sh PYTHON
set -u
python=$1
as_root=$([ "$(id -u)" = 0 ] || echo sudo)

found() { "$python" -m blocks.services.browser.executable >/dev/null 2>&1; }

found && exit 0
echo "Installing Chromium for the browser blocks."
if PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT=15000 "$python" -m playwright install chromium; then
  # Its download needs system libraries that a bare Linux lacks.
  found || "$python" -m playwright install-deps chromium
elif command -v apt-get >/dev/null; then
  $as_root apt-get update -qq && $as_root apt-get install -y -qq chromium
elif command -v dnf >/dev/null; then
  $as_root dnf install -y chromium
elif command -v brew >/dev/null; then
  brew install --cask chromium
fi
found || echo "No Chromium could be installed, so browser blocks will fail. Install Chromium or Chrome, or set BLOCKWRIGHT_BROWSER to its path." >&2
