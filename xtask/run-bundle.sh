#!/bin/sh
# Runs the test binaries of a bundle, with those tests that need a GPU.
#
# usage: run [--sanitize memcheck|racecheck|synccheck|initcheck] [--only BINARY] [TEST ARGUMENTS...]
#
# ISOKERN_BACKEND is cuda unless it is set, so that a missing GPU is a failure and not a run on the CPU.
set -u
here=$(cd "$(dirname "$0")" && pwd)

sanitizer=
only='*'
while [ $# -gt 0 ]; do
    case $1 in
        # Some tests make driver calls fail on purpose, and some make none.
        --sanitize) sanitizer="compute-sanitizer --tool $2 --error-exitcode 1 --target-processes all \
            --report-api-errors no --require-cuda-init no" ;;
        --only) only=$2 ;;
        *) break ;;
    esac
    shift 2
done

# racecheck loses track of launches that come from several threads, and then hangs.
case $sanitizer in *racecheck*) export RUST_TEST_THREADS=1 ;; esac
export ISOKERN_BACKEND="${ISOKERN_BACKEND:-cuda}" ISOTRACK="$here/isotrack"
[ -d "$here/nvrtc" ] && export ISOKERN_NVRTC_DIR="${ISOKERN_NVRTC_DIR:-$here/nvrtc}"
[ "$ISOKERN_BACKEND" = cpu ] || set -- --include-ignored "$@"

failed=
for binary in "$here"/tests/$only; do
    echo "== ${binary##*/} on $ISOKERN_BACKEND"
    $sanitizer "$binary" "$@" || failed="$failed ${binary##*/}"
done

if [ -n "$failed" ]; then
    echo "FAILED:$failed"
    exit 1
fi
echo "All test binaries passed on $ISOKERN_BACKEND."
