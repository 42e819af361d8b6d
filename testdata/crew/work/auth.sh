. ./store.sh
login() { record "$1" && [ "$(count "$1")" -le 2 ]; }
