ATTEMPTS=$(mktemp) && trap 'rm "$ATTEMPTS"' EXIT
[ -f auth.sh ] && . ./auth.sh && login ann && login ann || exit 1
! login ann
