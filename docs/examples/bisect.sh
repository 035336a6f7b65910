#!/usr/bin/env bash
# For `git bisect run`: bisect.sh BUILD_COMMAND CASE [flags of `tilefuzz replay`]
bash -c "$1" || exit 125
shift
"${TILEFUZZ:-tilefuzz}" replay "$@"
status=$?
case $status in
  2 | 3) exit 125 ;; # The case was not checked: skip this commit.
  *) exit $status ;;
esac
