#!/bin/sh
# build.sh NODE [FLAG...] builds a node test first. The flags go to "evidence".
set -eu
here=$(dirname "$0") node=$1
shift
name=$(echo "$node" | tr '[:upper:]' '[:lower:]')
cp "$here/work/${name}_test.sh" .
for n in 01 02; do rigger crew evidence red "$@" --criterion "$node-$n" -- sh "${name}_test.sh" $n; done
cp "$here/work/$name.sh" .
for n in 01 02; do rigger crew evidence green "$@" --criterion "$node-$n" -- sh "${name}_test.sh" $n; done
