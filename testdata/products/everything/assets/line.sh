#!/bin/sh
cat >/dev/null
printf 'everything is in line'
