#!/bin/sh
# Installs the real servers and programs that the tests use. It does nothing the second time.
set -eu
cd "$(dirname "$0")/.."
PATH="$PATH:/usr/sbin"

as_root=$([ "$(id -u)" = 0 ] || echo sudo)
missing=""
need() { command -v "$1" >/dev/null || missing="$missing $2"; }
need dovecot dovecot-imapd
need sshd openssh-server
need smbd samba
need rclone rclone
need tesseract tesseract-ocr
need npm npm
need tinyproxy tinyproxy-bin
need redis-server redis-server
need pgbouncer pgbouncer
need mariadbd mariadb-server
ls /usr/lib/postgresql/*/bin/initdb >/dev/null 2>&1 || need initdb postgresql
# The sample invoices are printed in these, and wrap differently in others.
fc-list 2>/dev/null | grep -q "Liberation Sans" || missing="$missing fontconfig fonts-liberation"

if [ -n "$missing" ]; then
    if ! command -v apt-get >/dev/null; then
        echo "The tests need these programs, by their Debian names:$missing" >&2
        exit 1
    fi
    # The tests start servers of their own on loopback, so none may start as a system service.
    policy=/usr/sbin/policy-rc.d
    if [ ! -e $policy ]; then
        printf '#!/bin/sh\nexit 101\n' | $as_root tee $policy >/dev/null
        $as_root chmod +x $policy
        trap '$as_root rm -f $policy' EXIT
    fi
    $as_root apt-get update -qq
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing
    if command -v systemctl >/dev/null; then
        case "$missing" in *dovecot*) $as_root systemctl disable dovecot || true ;; esac
        case "$missing" in *openssh*) $as_root systemctl disable ssh || true ;; esac
        case "$missing" in *samba*) $as_root systemctl disable smbd nmbd || true ;; esac
        case "$missing" in *redis*) $as_root systemctl disable redis-server || true ;; esac
        case "$missing" in *pgbouncer*) $as_root systemctl disable pgbouncer || true ;; esac
        case "$missing" in *mariadb*) $as_root systemctl disable mariadb || true ;; esac
        case "$missing" in *postgresql*) $as_root systemctl disable postgresql || true ;; esac
    fi
fi

# The tests can click through our pages in any Chromium, but this one opens a window much faster.
if ! command -v chromium-headless-shell >/dev/null && apt-cache show chromium-headless-shell >/dev/null 2>&1; then
    $as_root apt-get install -qq --no-install-recommends chromium-headless-shell || true
fi

# 3.35.0 is the last Azurite that runs on Node.js 20.
if [ ! -x .tools/node_modules/.bin/azurite-blob ]; then
    npm install --silent --no-audit --no-fund --ignore-scripts --prefix .tools azurite@3.35.0
fi

# The stand-ins for Google and Microsoft check requests against the descriptions in these.
if [ ! -d .tools/api-descriptions/msgraph ]; then
    "$(command -v uv || echo .venv/bin/uv)" pip install --quiet --python .venv/bin/python --no-deps \
        --target .tools/api-descriptions google-api-python-client==2.204.1 msgraph-sdk==1.65.0
fi
