#!/bin/sh
# start.sh PHASE [FLAG...] makes the working folder a repository whose WorkGroup,
# of the nodes Store and Auth, has just reached PHASE. The flags go to "wg new".
set -eu
here=$(dirname "$0") phase=$1
shift
git init -q .
echo 'A login service.' >README.md
git add README.md
git commit -qm 'Start'
rigger crew config --check 'full-tests=sh store_test.sh 01 && sh store_test.sh 02 && sh auth_test.sh 01 && sh auth_test.sh 02'
echo '{"security_sensitive":true}' | rigger crew wg new "$@" Add login rate limiting
[ "$phase" != 1A ] || exit 0
echo '{"nodes":[{"id":"Auth","depends_on":["Store"],"files":["auth.sh","auth_test.sh"]},
  {"id":"Store","files":["store.sh","store_test.sh"]}]}' | rigger crew wg change-set
rigger crew wg gate 1 approve
cp -R "$here/specs" .crew/
[ "$phase" != 1B ] || exit 0
rigger crew wg gate 2 approve
rigger crew wg checkpoint --commit
[ "$phase" != 2A ] || exit 0
sh "$here/build.sh" Store
sh "$here/build.sh" Auth
rigger crew wg advance
