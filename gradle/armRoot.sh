#!/usr/bin/env bash
# Unpacks Debian's Java runtime for Arm into the folder given, for qemu. It changes nothing on the system.
set -euo pipefail
root=$1
state=$(mktemp -d)
trap 'rm -r "$state"' EXIT

mkdir -p "$state/lists/partial" "$state/archives/partial" "$root"
touch "$state/status"
apt=(apt-get --quiet=2 -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "APT::Sandbox::User=$(id -un)"
    -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state")
"${apt[@]}" update
"${apt[@]}" install --download-only --no-install-recommends default-jre-headless
for package in "$state"/archives/*.deb; do
    dpkg-deb --extract "$package" "$root"
done

# Absolute links would lead to the host's files.
find "$root" -type l -lname '/*' | while read -r link; do
    ln --symbolic --force --no-dereference "$root$(readlink "$link")" "$link"
done
touch "$root/complete"
