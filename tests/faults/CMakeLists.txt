add_library(nss_hang MODULE nss_hang.cpp)
set_target_properties(nss_hang PROPERTIES SUFFIX .so.2)
# Every program loads it, most of them without a sanitizer's runtime.
target_compile_options(nss_hang PRIVATE -fno-sanitize=all)
target_link_options(nss_hang PRIVATE -fno-sanitize=all)
