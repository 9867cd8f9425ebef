# shellcheck shell=bash
# What the scripts beside this one share, such as installing what is missing.

# need_apt PACKAGE...
need_apt() {
    local package missing=() sudo=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Puts a Rust from conda-forge on the path, which has other targets' standard libraries.
use_cross_rust() {
    local folder=${SAYSO_CROSS_RUST:-/opt/sayso-cross} version=1.94.0
    [[ -d $folder || -w ${folder%/*} ]] || folder=${XDG_CACHE_HOME:-$HOME/.cache}/sayso-cross
    if [[ ! -d $folder/lib/rustlib/wasm32-unknown-unknown ]]; then
        micromamba create --quiet --yes --prefix "$folder" --channel conda-forge \
            {rust,rust-src,rust-std-{aarch64-unknown-linux-gnu,x86_64-pc-windows-msvc,wasm32-unknown-unknown}}=$version
    fi
    PATH=$folder/bin:$PATH
}

# quietly COMMAND... shows its output only if it fails.
quietly() {
    local log status=0
    log=$(mktemp)
    "$@" >"$log" 2>&1 || { status=$?; cat "$log" >&2; }
    rm "$log"
    return "$status"
}

# The functions that the C header on stdin declares.
exports() {
    sed -nE '/^static/d; s/^[a-z][a-z0-9_ ]*[ *](sayso_[a-z0-9_]+)\(.*/\1/p'
}

# step NAME runs the function of that name, and says how long it took.
step() {
    local start=$SECONDS
    echo "== $1"
    "$1"
    echo "== $1 took $((SECONDS - start)) s"
}
