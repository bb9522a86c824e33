find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ACL_LIBRARY acl REQUIRED)
find_library(CGROUP_LIBRARY cgroup REQUIRED)
find_library(MUNGE_LIBRARY munge REQUIRED)
find_library(SYSTEMD_LIBRARY systemd REQUIRED)

find_path(SLURM_INCLUDE_DIR slurm/slurm.h REQUIRED)
find_library(SLURM_LIBRARY slurm REQUIRED)
get_filename_component(slurm_library_dir ${SLURM_LIBRARY} DIRECTORY)
find_path(SLURM_PLUGIN_DIR select_cons_tres.so
  HINTS ${slurm_library_dir} PATH_SUFFIXES slurm-wlm slurm REQUIRED
  DOC "Where Slurm loads plugins from; ours are installed there")
