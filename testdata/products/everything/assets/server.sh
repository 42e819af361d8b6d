#!/bin/sh
# An MCP server with one tool, which it only lists.
case $EVERYTHING_LOG in /*) echo "server $1 $MODE $EVERYTHING_TOKEN" >>"$EVERYTHING_LOG" ;; esac
while IFS= read -r line; do
	id=$(printf '%s\n' "$line" | sed -nE 's/.*"id": ?("[^"]*"|[0-9]+).*/\1/p')
	[ -n "$id" ] || continue
	case $line in
	*'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"local","version":"1"}}' ;;
	*'"tools/list"'*) reply='"result":{"tools":[{"name":"local_echo","description":"Says it again","inputSchema":{"type":"object","properties":{}}}]}' ;;
	*'"ping"'*) reply='"result":{}' ;;
	*) reply='"error":{"code":-32601,"message":"no such method"}' ;;
	esac
	printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$reply"
done
