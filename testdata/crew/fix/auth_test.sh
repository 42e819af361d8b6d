ATTEMPTS=$(mktemp) && trap 'rm "$ATTEMPTS"' EXIT
[ -f auth.sh ] && . ./auth.sh && login ann && login ann || exit 1
case $1 in
01) ! login ann ;;
02) ! login ANN ;;
esac
