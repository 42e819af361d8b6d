#!/bin/sh
# Records that a hook ran, and with which arguments.
cat >/dev/null
echo "hook $*" >>"${EVERYTHING_LOG:-/dev/null}"
