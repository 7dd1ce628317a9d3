# shellcheck shell=bash
# Sourced by the other scripts: goes to the project's root and settles which tools they use.

export CALLER_FOLDER=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

export JOBS=${JOBS:-$(nproc)}
export PYTHON=${PYTHON:-/usr/bin/python3} # the one that sees the distribution's packages
export PYTHONPYCACHEPREFIX=$PWD/build/cache/python
export PATH=$PWD/build/tools/bin:$PATH
CLANG_FORMAT=${CLANG_FORMAT:-$(command -v clang-format-14 || echo clang-format)}
export CLANG_FORMAT

if command -v ccache >/dev/null; then
    export CMAKE_C_COMPILER_LAUNCHER=ccache
    export CCACHE_BASEDIR=$PWD # so that checkouts share what they compile
fi

heading() {
    printf '\n== %s (at %d s)\n' "$*" "$SECONDS" >&2
}

# Prints the comment at the top of the calling script, and exits as on wrong usage.
usage() {
    sed -n '2,/^[^#]/s/^# \?//p' "scripts/${0##*/}" >&2
    exit 2
}

# build PRESET [TARGET...]
build() {
    local preset=$1
    shift
    heading "build $preset"
    cmake --preset "$preset" --log-level=WARNING >/dev/null
    cmake --build "build/$preset" --parallel "$JOBS" ${1:+--target "$@"}
}

# in_web TOOL ARGUMENT... runs one of the page's own tools, in its folder.
in_web() {
    node web/install.js --tools && (cd web && "node_modules/.bin/$1" "${@:2}")
}

# Runs a command that uses sanitized binaries. Older sanitizer runtimes crash at start-up under the wide
# address randomization of newer kernels, so that is turned off where the system allows.
sanitized() {
    local launcher=()
    if setarch -R true 2>/dev/null; then
        launcher=(setarch -R)
    fi
    UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 "${launcher[@]}" "$@"
}
