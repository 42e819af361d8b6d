#!/bin/sh
# audit.sh UNMET [FINDING] prints a report in which the criteria that match the
# pattern UNMET are not met. REVIEWER names its author.
criteria=
for id in Store-01 Store-02 Auth-01 Auth-02; do
	met=true
	if echo "$id" | grep -Eq "$1"; then met=false; fi
	criteria="$criteria${criteria:+,}{\"id\":\"$id\",\"met\":$met}"
done
echo "{\"reviewer\":\"${REVIEWER:-reviewer-1}\",\"criteria\":[$criteria],\"findings\":[${2:-}]}"
