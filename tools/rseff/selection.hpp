#pragma once

#include "burro/efficiency/job_record.hpp"
#include "burro/host/file.hpp"
#include "file_names.hpp"
#include "options.hpp"

#include <map>
#include <mutex>
#include <set>

namespace burro::rseff {

struct OutputFile {
    std::string name; ///< As typed, or as listed in the directory.
    std::string path;

    /// Nothing if the file does not exist.
    [[nodiscard]] std::optional<std::chrono::nanoseconds> modified() const;
};

/// The jobs that the arguments or a directory's files name.
class Selection {
public:
    /// Throws if they name none.
    explicit Selection(const Options& options);

    [[nodiscard]] bool has_files() const { return m_has_files; }

    /// The ids to ask accounting for.
    [[nodiscard]] std::vector<JobId> ids() const;

    struct Match {
        bool selected = false;
        const OutputFile* file = nullptr;
    };
    /// Safe to call from several threads.
    Match match(const accounting::JobRecord& job);

    /// Turns to the other reading of each file name whose first led nowhere. False if there is none.
    bool guess_again(bool query_is_filtered);

    /// The arguments, or the files, for which accounting gave nothing.
    [[nodiscard]] Strings unmatched() const;
    [[nodiscard]] bool matched_none() const { return unmatched().size() == m_mentions.size(); }

private:
    struct Mention {
        Guess guess;
        OutputFile file; ///< Without a path if the argument was an id.
        bool may_be_no_output = false;
        bool matched = false;
    };

    void scan(const Path& directory, const FileNameReader& read_name, bool usual_names);
    void take_arguments(const Strings& arguments, const FileNameReader& read_name);

    std::vector<Mention> m_mentions;
    bool m_has_files = false;
    std::multimap<JobName, Mention*> m_wanted;
    std::mutex m_mutex;
    std::set<JobId> m_arrays;
};

} // namespace burro::rseff
