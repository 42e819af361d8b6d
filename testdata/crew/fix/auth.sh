. ./store.sh
login() {
	user=$(echo "$1" | tr '[:upper:]' '[:lower:]')
	record "$user" && [ "$(count "$user")" -le 2 ]
}
