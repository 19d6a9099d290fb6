#!/bin/sh
# Installs the widget libraries of tests/outside/gallery into .tools/gallery, and bundles its pages.
set -eu
cd "$(dirname "$0")/.."
source=tests/outside/gallery
home=.tools/gallery

if ! cmp -s $source/package.json $home/installed.json; then
    mkdir -p $home
    cp $source/package.json $home/
    # Some of these report home from their install scripts, and none needs them.
    npm install --silent --no-audit --no-fund --ignore-scripts --legacy-peer-deps --prefix $home
    cp $source/package.json $home/installed.json
fi
NODE_PATH=$home/node_modules $home/node_modules/.bin/esbuild $source/pages/${1:-}* \
    --bundle --minify --format=esm --jsx=automatic --log-level=error --outdir=$home/built \
    --define:process.env.NODE_ENV='"production"' --banner:js='globalThis.process = { env: {} };' \
    --alias:vue=vue/dist/vue.esm-bundler.js \
    --loader:.svg=dataurl --loader:.png=dataurl --loader:.gif=dataurl --loader:.woff=empty \
    --loader:.woff2=empty --loader:.ttf=empty --loader:.eot=empty
