#!/bin/sh
# Runs each fuzz target for a time (30s by default). What one finds lands in its package's testdata: commit it.
set -eu

status=0
for file in $(grep -rl --include='*_test.go' '^func Fuzz' internal kernelproxy server); do
	for target in $(sed -n 's/^func \(Fuzz[A-Za-z0-9]*\).*/\1/p' "$file"); do
		echo "$file: $target"
		go test -run '^$' -fuzz "^$target\$" -fuzztime "${1:-30s}" -fuzzminimizetime 2s "./$(dirname "$file")" || status=1
	done
done
exit $status
