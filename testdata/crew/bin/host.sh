# What the stand-ins for claude and codex share. Like the real programs, they
# keep sessions under HOME, report usage for the whole session, and may write
# unless this very turn's arguments forbid it.
#
# In place of a model, $HOME/act.sh runs with the prompt in the file $PROMPT,
# and with MAY_WRITE set or empty. What it prints is the reply.
sessions=$HOME/sessions
mkdir -p "$sessions"
export PROMPT="$HOME/prompt" MAY_WRITE
printf '%s\n' "$*" >"$HOME/args"
env >"$HOME/env"
prompt=$(cat)
printf '%s\n' "$prompt" >"$PROMPT"

# begin SESSION FORK sets session and turns, and fails if there is no such session.
begin() {
	session=$1 turns=0
	[ -z "$1" ] || turns=$(cat "$sessions/$1" 2>/dev/null) || return 1
	[ -n "$1" ] && [ -z "$2" ] || session=$(printf '00000000-0000-4000-8000-%012d' $$)
	echo "$turns" >"$sessions/$session"
}

# act sets reply, as the inside of a JSON string, and fails if act.sh does.
act() {
	reply=ok
	if [ -f "$HOME/act.sh" ]; then reply=$(sh "$HOME/act.sh") || return 1; fi
	reply=$(printf '%s\n' "$reply" | sed 's/[\\"]/\\&/g; s/$/\\n/' | tr -d '\n')
	turns=$((turns + 1))
	echo "$turns" >"$sessions/$session"
}
