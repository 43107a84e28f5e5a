#!/usr/bin/env bash
# Runs nd4j-rust's GPU tests or benchmark. It needs a driver, cuBLAS and cuSOLVER, and for the benchmark PyTorch.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
# The class path is absolute because tests start JVMs in other folders.
java=(jre/bin/java -Dnd4rs.device=cuda -cp "$PWD/classes:$PWD/lib/*")

# Any arguments are a program to run the tests under.
run_tests() {
    "$@" ./twin-tests --ignored
    "$@" "${java[@]}" org.junit.platform.console.ConsoleLauncher execute --scan-class-path classes --fail-if-no-tests \
        --include-tag "${TAGS:-gpu | anyDevice}" --details summary --disable-banner
}

case ${1-} in
    test) run_tests ;;
    sanitize) ND4RS_EXACT_GPU_MEMORY=1 TAGS='(gpu | anyDevice) & !slow' run_tests compute-sanitizer --tool "${2:-memcheck}" --error-exitcode 1 ;;
    bench) "${java[@]}" -Dtorch.worker=python/torch_gpu_worker.py io.nd4rs.benchmarks.GpuBench "${@:2}" ;;
    *) echo "Usage: $0 test | sanitize [memcheck | racecheck | synccheck] | bench [LABEL...]" >&2 && exit 2 ;;
esac
