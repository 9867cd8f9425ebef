# shellcheck shell=bash
# Installing what is missing, for the scripts beside this one.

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

# step NAME runs the function of that name, and says how long it took.
step() {
    local start=$SECONDS
    echo "== $1"
    "$1"
    echo "== $1 took $((SECONDS - start)) s"
}
