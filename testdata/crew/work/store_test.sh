ATTEMPTS=$(mktemp) && trap 'rm "$ATTEMPTS"' EXIT
[ -f store.sh ] && . ./store.sh && record ann || exit 1
case $1 in
01) [ "$(count ann)" = 1 ] ;;
02) [ "$(count bob)" = 0 ] ;;
esac
