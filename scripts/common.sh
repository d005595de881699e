# Set-up steps for the scripts beside this file. Each does nothing when its work is already done.
set -eu
cd "$(dirname "$0")/.."

fail() { echo "$1" >&2; exit 1; }

# Runs a command unless it has already succeeded for the same input.
once_for() {
    stamp=$1 input=$(printf %s "$2" | cksum)
    shift 2
    [ "$(cat "$stamp" 2>/dev/null)" = "$input" ] && return
    "$@"
    echo "$input" >"$stamp"
}

create_venv() {
    wanted=$(cat .python-version)
    for python in "python$wanted" python3; do
        if "$python" -c "import sys; sys.exit(sys.version_info < (${wanted%.*}, ${wanted#*.}))" 2>/dev/null; then
            "$python" -m venv --clear .venv
            return
        fi
    done
    fail "Python $wanted or later was not found. Install it and try again."
}

install_project() {
    echo "Installing dsh-takeback[$1] in .venv" >&2
    pip install -qq --disable-pip-version-check --editable ".[$1]" --config-settings editable_mode=strict
}

# A strict editable install links file by file, so it is repeated when files come or go.
need_python() {
    once_for .venv/made "$(cat .python-version)" create_venv
    PATH="$PWD/.venv/bin:$PATH"
    [ -d build ] || rm -f .venv/installed
    [ ! -x .venv/bin/pytest ] || set -- test # which includes the other extra
    sources=$(find adapters handlers plugin -name __pycache__ -prune -o -print | sort)
    once_for .venv/installed "$1 $(cat pyproject.toml) $sources" install_project "$1"
}

need_node_packages() {
    wanted=$(cat .node-version)
    command -v npm >/dev/null && node -e "process.exit(parseInt(process.versions.node) < $wanted ? 1 : 0)" ||
        fail "Node $wanted or later, with npm, was not found. Install it and try again."
    once_for node_modules/.installed "$(cat package.json)" npm install --silent --no-package-lock --ignore-scripts
}

is_debian() { grep -qsx 'ID=debian' /etc/os-release; }

install_from_debian() {
    echo "Installing Debian's $*" >&2
    [ "$(id -u)" = 0 ] && as_root=env || as_root=sudo
    $as_root apt-get -qq update
    $as_root DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "$@" >/dev/null
}

# The tests use a file system that ignores case, and other version control systems. Elsewhere they say what is missing.
need_programs() {
    PATH="$PATH:/usr/sbin:/sbin"
    for program in mkfs.exfat mount.exfat-fuse hg svn setfacl; do
        if ! command -v "$program" >/dev/null && is_debian; then
            install_from_debian exfatprogs exfat-fuse mercurial subversion acl
        fi
    done
}

# Fails if there is no conda.
conda_create() {
    for conda in micromamba mamba conda; do
        if command -v "$conda" >/dev/null; then
            "$conda" create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
            return
        fi
    done
    return 1
}

# Some tests need a git that is newer than most systems have. Without one they say so.
need_newest_git() {
    [ -x .venv/newest-git/bin/git ] || conda_create "$PWD/.venv/newest-git" git || true
}

need_chromium() {
    if is_debian; then
        command -v chromium-headless-shell >/dev/null || install_from_debian chromium-headless-shell
    elif ! command -v chromium >/dev/null && ! command -v google-chrome >/dev/null; then
        playwright install chromium
    fi
}
