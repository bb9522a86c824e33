# shellcheck shell=bash disable=SC2154  # burro-sandbox sets the variables
# With --sanitize, a second build takes the place of the plain one. Reports land in /dev/shm/sanitizer.*.

# Usage: build_sanitized PLAIN_BUILD
build_sanitized() {
    # GCC's UBSan ignores log_path beside ASan, so undefined behaviour traps and ASan reports it.
    local flags='-fsanitize=address,undefined,float-cast-overflow -fsanitize-undefined-trap-on-error' programs=$target
    # Slurm's daemons cannot load a plugin that was built for TSan, so only our own are replaced.
    [[ $sanitize == address ]] || flags=-fsanitize=thread programs='burrod burro-machine'
    compile "$programs" -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS="$flags -g1 -D_GLIBCXX_ASSERTIONS"
    # Another sandbox may be copying the stage, so it is replaced only when a program has changed.
    local staged=$build/stage/usr/lib/libsanitizer-options.so
    [[ ! -f $staged || -n $(find "$build"/{tools,plugins} "$1"/{tools,plugins} -type f -executable -newer "$staged") ]] || return 0
    rm -rf "$build/stage"
    if [[ $sanitize == thread ]]; then
        cp -a "$1/stage" "$build/"
        [[ ! -d $1/tests ]] || cp -au "$1/tests" "$build/"
    fi
    in_build /src/tools/sandbox/host/stage-sanitized "$sanitize"
}

use_sanitized_build() {
    local plain=$build lock
    build+=-$sanitize
    mkdir -p "$build"
    exec {lock}>"$build.lock"
    flock "$lock"
    logged '' "$build.log" build_sanitized "$plain"
    exec {lock}>&-
}
