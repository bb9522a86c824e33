#pragma once

#include "burro/slurm_config/conf_file.hpp"

// Our edits of a site's file, taken apart from its text: to show to an admin who keeps templates, and to make again
// when a template has wiped them.
namespace burro::slurm_config {

struct Edit {
    Strings removed;
    Strings added;
};
using Edits = std::vector<Edit>;

Edits edits_in(std::string_view marked_text);
/// An edit whose lines have changed since is made at the end, unless it is of a node or a partition.
std::string with_edits(std::string_view site_text, const Edits& edits);

/// What an admin must change in their own files, for apply to need none. Empty if that is nothing.
std::string template_changes(const FileTexts& designed);

/// The edits in each of the site's files, and the whole of each of our own.
std::string encode_edits(const FileTexts& designed);
/// The files of that record that have lost our edits, with them again.
FileTexts restored_files(std::string_view record, const FileReader& read);

} // namespace burro::slurm_config
