#!/usr/bin/env bash
# Trains LeNet and runs MiniLM from the release's repository, outside the checkout, on Linux and under wine.
# `./dev releaseTest` sets GRADLE, WINDOWS_JAVA and wine's variables.
set -euo pipefail
checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

mkdir src
cp "$checkout"/java/release/*.gradle .
cp -r "$checkout/java/examples/src/main" src
"$GRADLE" "-Prelease=$checkout/build/release" --no-daemon --quiet installDist
test "$(jar --list --file build/install/user/lib/nd4j-rust-0*.jar | grep --count 'jni/.*/.*nd4rs\.')" = 6
printf 'The invoice is due on Friday.\nA puppy chased a ball.\n' >text

# The arguments start a JVM. Linux's run fetches the data and the model for both.
use() {
    local java=("$@" -cp 'build/install/user/lib/*')
    "${java[@]}" io.nd4rs.examples.TrainLeNet | grep 'Test accuracy on 10,000 images: 0\.\(8[4-9]\|9\)'
    "${java[@]}" io.nd4rs.examples.Search text 'dog playing' | sed -n 1p | grep '2: A puppy'
}

use java
use wine "$WINDOWS_JAVA" "-Duser.home=Z:$HOME"
