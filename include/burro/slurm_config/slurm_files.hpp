#pragma once

#include "burro/slurm_config/node.hpp"

namespace burro::slurm_config {

/// In burro.conf, it tells the other hosts that Cluster::qos_suffix is in use.
inline constexpr std::string_view qos_suffix_note = "# Another cluster has the plain names of our QOS.\n";

/// Slurm's files as a policy wants them.
struct SlurmFiles {
    Cluster cluster;
    FileTexts texts; ///< A file that should not exist is empty.
    Strings notes;   ///< What the admin should know before applying.
    /// slurm.conf includes burro.conf of its own accord, so the site's files are not ours to edit.
    bool is_template = false;
    bool is_configless = false;
};

/// The result depends only on the policy, the host and what the site itself wrote. Throws Error.
SlurmFiles design_files(const Policy& policy, const Host& host, const std::filesystem::path& slurm_conf,
                        const FileReader& read);

/// The text of Host::spank_config. Hosts may share plugstack.conf, and must not take the plugin from each other.
std::string spank_config(const Policy& policy, const Host& host);

/// The same files with nothing of ours in them.
FileTexts site_files(const std::filesystem::path& slurm_conf, const FileReader& read);

/// Whether slurm.conf has our edits.
bool has_our_settings(const std::filesystem::path& slurm_conf, const FileReader& read);

/// Reads files as the site wrote them.
FileReader site_reader(FileReader read);

} // namespace burro::slurm_config
