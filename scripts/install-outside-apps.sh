#!/bin/sh
# Installs into .tools/ the software that `make test-outside` drives. It does nothing the second time.
set -eu
cd "$(dirname "$0")/.."
uv=$(command -v uv || echo .venv/bin/uv)
install() { "$uv" pip install --quiet --python .venv/bin/python --no-deps --target ".tools/$1" "$1==$2"; }

[ -d .tools/miniwob ] || install miniwob 1.1.0
[ -d .tools/roundup ] || install roundup 2.6.0
if [ ! -x .tools/gitea/bin/gitea ]; then
    if command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$PWD/.tools/gitea" --channel conda-forge gitea
    else
        echo "Gitea comes from conda-forge. Without micromamba, its test is skipped." >&2
    fi
fi
if [ ! -d /usr/share/redmine ]; then
    if command -v apt-get >/dev/null; then
        as_root=$([ "$(id -u)" = 0 ] || echo sudo)
        $as_root apt-get update -qq
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
            redmine redmine-sqlite ruby-webrick
    else
        echo "Redmine comes from Debian. Without apt-get, its tests are skipped." >&2
    fi
fi
