# shellcheck shell=bash disable=SC2154  # burro-sandbox sets the variables
# Builds the checkout inside the suite's root and stages its installation in $build/stage.

build_in_root() {
    local enter=(in_root "$root" --mount "$checkout" /src ro --mount "$build" /build rw
        --mount "$cache/ccache" /root/.cache/ccache rw ${slurm:+--mount "$slurm" "$slurm" ro})
    [[ -f $build/build.ninja ]] ||
        "${enter[@]}" cmake -S /src -B /build -G Ninja -DCMAKE_INSTALL_PREFIX=/usr "-DCMAKE_BUILD_TYPE=$build_type" \
            -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DBURRO_WERROR=ON ${slurm:+"-DCMAKE_PREFIX_PATH=$slurm"}
    # A second checkout reuses the first one's objects. Without these settings, ccache refuses precompiled headers.
    "${enter[@]}" env CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros \
        cmake --build /build --target "$target" --parallel "$(nproc)"
    "${enter[@]}" env DESTDIR=/build/stage cmake --install /build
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
