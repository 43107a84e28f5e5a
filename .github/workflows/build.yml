name: build

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Every check, with Android's type check.
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17 }
      - uses: mamba-org/setup-micromamba@v2
        with: { micromamba-binary-path: /usr/local/bin/micromamba }
      - run: .ci/run

  # All six libraries are built on Linux, as on any other machine, and then tested where they belong.
  release:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17 }
      - uses: mamba-org/setup-micromamba@v2
        with: { micromamba-binary-path: /usr/local/bin/micromamba }
      - run: ./dev release "-PprojectUrl=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - uses: actions/upload-artifact@v4
        with: { name: maven-repository, path: build/release }
      - uses: actions/upload-artifact@v4
        with: { name: libraries, path: java/backend/build/resources/main/io/nd4rs/internal/jni }

  test:
    needs: release
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17 }
      - uses: actions/download-artifact@v4
        with: { name: libraries, path: build/libraries }
      - run: ./gradlew :backend:test -Plibraries=build/libraries
        shell: bash

  musl:
    needs: release
    runs-on: ubuntu-24.04
    container: rust:alpine
    steps:
      # JavaCPP's library is linked against glibc.
      - run: apk add bash gcompat libstdc++ openjdk17-jdk util-linux
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: libraries, path: build/libraries }
      - run: ./gradlew :backend:test -Plibraries=build/libraries

  android:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add aarch64-linux-android
      - run: |
          export CARGO_TARGET_AARCH64_LINUX_ANDROID_LINKER=$ANDROID_NDK_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin/aarch64-linux-android28-clang
          cargo build --release --locked --target aarch64-linux-android -p nd4rs-jni --features logcat
      - uses: actions/upload-artifact@v4
        with:
          name: android-arm64
          path: target/aarch64-linux-android/release/libnd4rs.so
