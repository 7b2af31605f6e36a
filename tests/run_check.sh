#!/bin/sh
# Runs one check of `make verify`, and says how it went in a line. Usage: run_check.sh LOG COMMAND...
# It leaves LOG.failed if the check fails, and succeeds itself, so that the others still run.
log=$1
shift
start=$(date +%s)
if "$@" >"$log" 2>&1; then verdict=ok; else verdict=FAILED && touch "$log.failed"; fi
printf '%-6s %-26s %4d s\n' $verdict "$(basename "$log" .log)" $(($(date +%s) - start))
if [ $verdict = ok ]; then grep -i '^skipped\|\.\.\. skipped\|skipped=' "$log"; else tail -n 30 "$log"; fi | sed 's/^/    /'
