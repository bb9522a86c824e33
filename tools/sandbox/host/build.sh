# shellcheck shell=bash disable=SC2154  # burro-sandbox sets the variables
# Builds the checkout inside the suite's root and stages its installation in $build/stage.

# Usage: in_build COMMAND...
in_build() {
    # A second checkout reuses the first one's objects. Without these settings, ccache refuses precompiled headers.
    in_root "$root" --mount "$checkout" /src ro --mount "$build" /build rw \
        --mount "$cache/ccache" /root/.cache/ccache rw ${slurm:+--mount "$slurm" "$slurm" ro} \
        env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros "$@"
}

# Usage: compile TARGETS CMAKE_OPTION...
compile() {
    local targets
    read -ra targets <<<"$1"
    [[ -f $build/build.ninja ]] ||
        in_build cmake -S /src -B /build -G Ninja -DCMAKE_INSTALL_PREFIX=/usr -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
            ${slurm:+"-DCMAKE_PREFIX_PATH=$slurm"} "${@:2}"
    in_build cmake --build /build --target "${targets[@]}" --parallel "$(nproc)"
}

build_in_root() {
    compile "$target" "${build_options[@]}" -DBURRO_WERROR=ON
    in_build DESTDIR=/build/stage cmake --install /build
}

ensure_build() {
    local lock title=''
    mkdir -p "$build" "$cache/ccache"
    exec {lock}>"$build.lock"
    flock "$lock"
    [[ -d $build/stage ]] || title="Building slurm-burro for $suite"
    logged "$title" "$build.log" build_in_root
    exec {lock}>&-
}
