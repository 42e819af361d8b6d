record() { echo "$1" >>"$ATTEMPTS"; }
count() { grep -cxF -- "$1" "$ATTEMPTS"; }
