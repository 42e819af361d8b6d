#!/bin/sh
# The work of action.yml: builds rigger from this checkout, leaves it on the
# job's PATH, and runs it in the working directory.
set -eu

for input in "install=$INPUT_INSTALL" "verify=$INPUT_VERIFY" "deep=$INPUT_DEEP" \
	"strict=$INPUT_STRICT" "global=$INPUT_GLOBAL" "setup-go=$INPUT_SETUP_GO"; do
	case ${input#*=} in
	true | false) ;;
	*)
		echo "::error::The input ${input%%=*} must be true or false."
		exit 2
		;;
	esac
done

# The job's own Go settings are for its own code.
bin=$RUNNER_TEMP/rigger-bin
CGO_ENABLED=0 GOOS='' GOARCH='' GOFLAGS='' GOWORK=off \
	go -C "$GITHUB_ACTION_PATH" build -buildvcs=false -ldflags='-s -w' -o "$bin/" ./cmd/rigger
printf '%s\n' "$bin" >>"$GITHUB_PATH"

# A credential helper that reads the environment keeps the token out of files.
if [ -n "$INPUT_GITHUB_TOKEN" ]; then
	n=${GIT_CONFIG_COUNT:-0}
	key=credential.https://github.com.helper
	# shellcheck disable=SC2016 # git's shell expands the variable
	helper='!f() { printf "username=x-access-token\npassword=%s\n" "$INPUT_GITHUB_TOKEN"; }; f'
	export "GIT_CONFIG_KEY_$n=$key" "GIT_CONFIG_VALUE_$n=" \
		"GIT_CONFIG_KEY_$((n + 1))=$key" "GIT_CONFIG_VALUE_$((n + 1))=$helper" "GIT_CONFIG_COUNT=$((n + 2))"
fi

if [ "$INPUT_INSTALL" = true ]; then
	"$bin/rigger" install --frozen --global="$INPUT_GLOBAL"
fi
if [ "$INPUT_VERIFY" = true ]; then
	"$bin/rigger" verify --format github --global="$INPUT_GLOBAL" --deep="$INPUT_DEEP" --strict="$INPUT_STRICT"
fi
