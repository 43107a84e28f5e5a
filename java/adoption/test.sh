#!/usr/bin/env bash
# Does what a new user would, outside the checkout. `./dev adoptionTest` sets MVN, GRADLE, and REPOSITORY in place of ~/.m2.
set -euo pipefail
checkout=$(git -C "$(dirname "${BASH_SOURCE[0]}")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
use_repository=-Dmaven.repo.local=$REPOSITORY
rm -rf "$REPOSITORY/io/nd4rs"

git clone --quiet "file://$checkout" "$work/nd4j-rust"
"$work/nd4j-rust/dev" publishToMavenLocal "$use_repository" --no-daemon --quiet 2>"$work/log" || { cat "$work/log"; exit 1; }
mv "$work/nd4j-rust/java/adoption" "$work/my project"
rm -rf "$work/nd4j-rust"
cd "$work/my project"

"$MVN" "$use_repository" --batch-mode --quiet package
grep --no-filename 'Tests run: 2, Failures: 0, Errors: 0' target/surefire-reports/*.txt
java -jar target/xor-1.jar | grep '^\[0, 1, 1, 0\] on nd4j-rust'
java -cp target/xor-1.jar io.nd4rs.Doctor
"$GRADLE" "$use_repository" --no-daemon --quiet test
