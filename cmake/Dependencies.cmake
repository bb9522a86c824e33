find_package(Threads REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(ZLIB REQUIRED)
find_library(ACL_LIBRARY acl REQUIRED)
find_library(CGROUP_LIBRARY cgroup REQUIRED)
find_library(MUNGE_LIBRARY munge REQUIRED)
find_library(SYSTEMD_LIBRARY systemd REQUIRED)

find_path(SLURM_INCLUDE_DIR slurm/slurm.h REQUIRED)
find_library(SLURM_LIBRARY slurm REQUIRED)
get_filename_component(slurm_library_dir ${SLURM_LIBRARY} DIRECTORY)
get_filename_component(slurm_prefix ${SLURM_INCLUDE_DIR} DIRECTORY)
set(SLURM_PREFIX ${slurm_prefix} CACHE PATH "The folder with Slurm's bin and sbin")
# Only the library knows the --sysconfdir that Slurm was built with. Its other path is that of a configless node.
file(STRINGS ${SLURM_LIBRARY} slurm_confs REGEX "^/.*/slurm\\.conf$")
list(FILTER slurm_confs EXCLUDE REGEX "^/run/")
list(GET slurm_confs 0 SLURM_CONF_FILE)
find_path(SLURM_PLUGIN_DIR select_cons_tres.so
  HINTS ${slurm_library_dir} PATH_SUFFIXES slurm-wlm slurm REQUIRED
  DOC "Where Slurm loads plugins from; ours are installed there")
