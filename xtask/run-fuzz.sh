#!/bin/sh
# Runs the generated kernels of this folder in several processes, and adds up their verdicts.
#
# usage: run [BACKEND...]     cpu check cuda, unless others are named
#
# cpu runs twice: with the best instructions that it has, and with those that every processor of its kind has.
# FUZZ_JOBS is the number of processes; by default one for each core.
set -u
cd "$(dirname "$0")" || exit 1
[ $# -gt 0 ] || set -- cpu check cuda

# No kernel here is worth caching.
export ISOKERN_CACHE_DIR=
logs=$(mktemp -d) || exit 1
trap 'rm -r "$logs"' EXIT

parts=${FUZZ_JOBS:-$(nproc)}
failed=

# usage: run_all TITLE BACKEND...
run_all() {
    title=$1
    shift
    processes=
    for part in $(seq 0 $((parts - 1))); do
        ./kernels "$part" "$parts" "$@" >"$logs/$part" 2>&1 &
        processes="$processes $!"
    done
    for process in $processes; do
        wait "$process" || failed="$failed $?"
    done
    awk -v title="$title" '
        /^[0-9]+ of [0-9]+ kernels agree/ { agreed += $1; ran += $3; values += substr($(NF - 4), 2); failing += $(NF - 2); next }
        { print }
        END { printf "%d of %d kernels agree with their oracles on %s (%d values, %d failing inputs)\n", agreed, ran, title, values, failing }
    ' "$logs"/* || exit 1
}

unset ISOKERN_NO_AVX
run_all "$*" "$@"
case "$(uname -m) $* " in
x86_64*" cpu "*)
    export ISOKERN_NO_AVX=1
    run_all "cpu with ISOKERN_NO_AVX=1" cpu
    ;;
esac
[ -z "$failed" ] || { echo "FAILED: processes ended with the status$failed"; exit 1; }
