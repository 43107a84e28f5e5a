#!/usr/bin/env bash
# Does what a new user would, outside the checkout. `./dev adoptionTest` sets MVN, GRADLE, and REPOSITORY in place of ~/.m2.
set -euo pipefail
checkout=$(git -C "$(dirname "${BASH_SOURCE[0]}")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
use_repository=-Dmaven.repo.local=$REPOSITORY
rm -rf "$REPOSITORY/io/nd4rs"

clone="$work/path with spaces"
git clone --quiet "file://$checkout" "$clone"
"$clone/dev" publishToMavenLocal buildSimulator "$use_repository" --no-daemon --quiet 2>"$work/log" ||
    { cat "$work/log"; exit 1; }
mv "$clone/java/adoption" "$work/my project"
rm -rf "$clone"
cd "$work/my project"

# Builds the jar with these options, and trains with it.
package() {
    rm -rf target
    "$MVN" "$use_repository" --batch-mode --quiet package "$@"
    grep --no-filename 'Tests run: 2, Failures: 0, Errors: 0' target/surefire-reports/*.txt
    java -jar target/xor-1.jar | grep '^\[0, 1, 1, 0\] on io.nd4rs.RustBackend'
}

package
java -cp target/xor-1.jar io.nd4rs.Doctor
"$GRADLE" "$use_repository" --no-daemon --quiet test

package -Dminimize=true
java -cp target/xor-1.jar io.nd4rs.Doctor

package -Pspring-boot
java -cp target/xor-1.jar -Dloader.main=io.nd4rs.Doctor org.springframework.boot.loader.launch.PropertiesLauncher |
    grep '^No problem was found'

for version in 1.0.0-beta7 1.0.0-M1.1 1.0.0-M2; do
    package "-Ddl4j.version=$version"
    java -cp target/xor-1.jar io.nd4rs.Doctor | grep "^ND4J  *$version$"
    "$GRADLE" "$use_repository" "-Pdl4j.version=$version" --no-daemon --quiet \
        test dependencies --configuration runtimeClasspath | grep "nd4j-api:1.0.0-M2.1 -> $version"
done
