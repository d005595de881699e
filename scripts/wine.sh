# Set-up steps for scripts/windows. Wine and git are shared by all checkouts, and each checkout has its own Python.
shared=$(realpath -m "${XDG_CACHE_HOME:-$HOME/.cache}/dsh-takeback/windows")
root=$shared/debian
prefix=$shared/prefix${TAKEBACK_WINE_PREFIX:-}
python_version=${TAKEBACK_WINDOWS_PYTHON:-3.12} # The one that DSH carries.
python_home=$(pwd -P)/.venv/windows/$python_version
[ "$(id -u)" = 0 ] && as_root=env || as_root="sudo --preserve-env"

# Runs a Linux program of the Debian in $root, as this user. There, /host is this machine's own root.
in_debian() {
    $as_root unshare --mount sh -ec '
        root=$1 user=$2
        shift 2
        mount --rbind / "$root/host"
        for folder in dev proc sys; do mount --rbind "/$folder" "$root/$folder"; done
        for file in hosts resolv.conf; do mount --bind "/etc/$file" "$root/etc/$file"; done
        PATH=/usr/sbin:/usr/bin:/sbin:/bin
        exec chroot --userspec="$user" "$root" env --unset=TMPDIR --unset=PYTHONDONTWRITEBYTECODE "$@"
    ' in_debian "$root" "$(id -u):$(id -g)" --chdir="/host$(pwd -P)" HOME="/host$shared" LC_ALL=C.UTF-8 "$@"
}

on_drive_z() { printf 'Z:%s' "$1" | tr / '\\'; }

under_wine() (
    # Each names a file of certificates, which a program there must find from any drive.
    for name in PIP_CERT SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE NODE_EXTRA_CA_CERTS; do
        if file=$(printenv "$name"); then export "$name=Z:$file"; fi
    done
    export PIP_USE_DEPRECATED=legacy-certs # Wine lacks a call with which pip asks the system's own store.
    in_debian WINEPREFIX="/host$prefix" WINEDEBUG="${WINEDEBUG:--all}" WINEDLLOVERRIDES="${without:-}mshtml,winedbg.exe,winemenubuilder.exe=d" \
        WINEPATH="$(on_drive_z "$python_home;Z:$python_home/Scripts;Z:$python_home/Library/bin;Z:$shared/git;Z:$shared/tools;Z:$shared/tools/powershell")" \
        DISPLAY= WAYLAND_DISPLAY= XDG_RUNTIME_DIR=/tmp wine "$@"
)

# Wine 8, which Debian 12 has, cannot run DSH's Node.
install_wine() {
    echo "Installing Wine from Debian 13 in $root"
    command -v mmdebstrap >/dev/null || install_from_debian mmdebstrap debian-archive-keyring
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | head -n 1)
    $as_root rm -rf --one-file-system "$root" "$shared"/prefix*
    $as_root mmdebstrap --quiet --variant=apt --dpkgopt=force-unsafe-io \
        --include=wine,wine64,make,xz-utils,gcc-mingw-w64-x86-64-posix,libz-mingw-w64-dev \
        --customize-hook='mkdir "$1/host" && touch "$1/etc/hosts"' \
        --customize-hook='sed -i "/^deb /{p;s/^deb/deb-src/}" "$1/etc/apt/sources.list"' \
        --customize-hook='chroot "$1" sh -c "cd /usr/src && apt-get -qq update && apt-get -qq source --download-only git"' \
        trixie "$root" $mirror
}

make_prefix() {
    # Else Wine offers to download Mono. PowerShell needs that library later, though not Mono.
    (without=mscoree, && under_wine wineboot --init 2>/dev/null)
    in_debian WINEPREFIX="/host$prefix" sh -c 'wineserver --kill; wineserver --wait'
    ln -sfn /host "$prefix/dosdevices/z:"
}

need_wine() {
    once_for "$shared/wine-installed" trixie install_wine
    once_for "$prefix/made" trixie make_prefix
}

# Git's own port to Windows, from Debian's source. It has no shell, and so none of the commands that are scripts.
build_windows_git() {
    echo "Building git for Windows in $shared/git"
    rm -rf "$shared/git" "$shared/git-source"
    mkdir "$shared/git" "$shared/git-source"
    (
        cd "$shared/git-source"
        in_debian sh -c 'tar --extract --strip-components=1 --file /usr/src/git_*.orig.tar.xz'
        grep -rlE 'NTSecAPI\.h|Psapi\.h' compat | xargs -r sed -i 's/NTSecAPI\.h/ntsecapi.h/; s/Psapi\.h/psapi.h/'
        in_debian make --silent --jobs="$(nproc)" uname_S=MINGW uname_M=x86_64 uname_O=Msys uname_R=2.0 MSYSTEM=MINGW64 \
            CC=x86_64-w64-mingw32-gcc AR=x86_64-w64-mingw32-ar RC='x86_64-w64-mingw32-windres -O coff' \
            CFLAGS='-O0 -w' LDFLAGS='-static -s' NO_CURL=1 NO_OPENSSL=1 NO_ICONV=1 NEEDS_LIBICONV= NO_GETTEXT=1 NO_EXPAT=1 \
            NO_PERL=1 NO_TCLTK=1 USE_LIBPCRE= USE_NED_ALLOCATOR= git.exe
    )
    mv "$shared/git-source/git.exe" "$shared/git/"
    rm -rf "$shared/git-source"
}

need_windows_git() { once_for "$shared/git-built" trixie build_windows_git; }

conda_create_for_windows() {
    rm -rf "$1"
    folder=$1
    shift
    CONDA_OVERRIDE_WIN=10 conda_create "$folder" --platform win-64 "$@" ||
        fail "These could not be fetched from conda-forge, which needs micromamba, mamba or conda: $*"
}

# DSH's shell tool needs PowerShell, and `dsh plugin add` a Node for pnpm.
install_windows_tools() {
    conda_create_for_windows "$shared/tools" powershell nodejs
    # The last pnpm that needs no junction, of which Wine has none.
    npm install --silent --no-package-lock --ignore-scripts --prefix "$shared/tools/pnpm-10" pnpm@10.26.2
    printf '@"%%~dp0node.exe" "%%~dp0pnpm-10/node_modules/pnpm/bin/pnpm.cjs" %%*\r\n' >"$shared/tools/pnpm.cmd"
}

need_windows_tools() { once_for "$shared/tools-installed" 1 install_windows_tools; }

install_windows_python() {
    echo "Installing Python $python_version for Windows in $python_home"
    conda_create_for_windows "$python_home" "python=$python_version"
    rm -rf "$python_home/lib" # Conda makes it as if for Linux, and Wine would take it for `Lib`.
    pip wheel -qq --disable-pip-version-check --no-deps --wheel-dir "$python_home/wheel" .
    wheel=$(echo "$python_home"/wheel/*.whl)
    # Only uv reads markers such as `sys_platform` for another system, and only pip there makes the command's .exe.
    uv pip install --quiet --target "$python_home/Lib/site-packages" --python-platform windows \
        --python-version "$python_version" "$wheel[test]" pip
    under_wine python -m pip install -qq --no-index --no-deps --no-compile --force-reinstall "$(on_drive_z "$wheel")"
}

copy_sources() {
    package=$python_home/Lib/site-packages/dsh_takeback
    rm -rf "$package"
    mkdir "$package"
    tar --create --exclude=__pycache__ $sources | tar --extract --directory "$package"
}

need_windows_python() {
    need_python test
    once_for "$python_home.installed" "$(cat pyproject.toml)" install_windows_python
    sources="adapters handlers plugin package.json cordis.patch.yml"
    once_for "$python_home/copied" "$(find $sources -name __pycache__ -prune -o -type f -printf '%p %T@\n')" copy_sources
}
