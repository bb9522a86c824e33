#include "selection.hpp"

#include "burro/base/error.hpp"
#include "terminal.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <utility>

namespace burro::rseff {
namespace {

using accounting::JobRecord;
using Part = JobName::Part;

/// "123" or "123,124_5". Empty unless every part is an id.
std::vector<std::pair<JobName, std::string>> parse_job_names(const std::string& argument) {
    std::vector<std::pair<JobName, std::string>> names;
    for (const auto& part : argument.find('[') == std::string::npos ? split_list(argument) : Strings{argument}) {
        const auto name = parse_job_name(part);
        if (!name) {
            return {};
        }
        names.emplace_back(*name, part);
    }
    return names;
}

/// All that selects the job, the most particular first.
std::vector<JobName> names_of(const JobRecord& job) {
    std::vector<JobName> names;
    names.reserve(job.array_tasks.size() + 3);
    for (const auto task : job.array_tasks) {
        names.push_back({job.family, Part::task, task});
    }
    if (job.stands_for_many()) {
        names.push_back({job.family, Part::waiting_tasks});
    }
    if (job.component) {
        names.push_back({job.family, Part::component, *job.component});
    }
    names.push_back({job.id});
    if (job.family != job.id) {
        names.push_back({job.family});
    }
    return names;
}

} // namespace

std::optional<std::chrono::nanoseconds> OutputFile::modified() const {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
        return std::nullopt;
    }
    return Seconds{status.st_mtim.tv_sec} + std::chrono::nanoseconds{status.st_mtim.tv_nsec};
}

Selection::Selection(const Options& options) {
    const auto read_name = file_name_reader(options.slurm_format);
    std::error_code ignored;
    if (options.jobs.empty() || (options.jobs.size() == 1 && is_directory(Path(options.jobs.front()), ignored))) {
        scan(options.jobs.empty() ? "." : options.jobs.front(), read_name, options.slurm_format.empty());
    } else {
        take_arguments(options.jobs, read_name);
    }
    for (auto& mention : m_mentions) {
        m_wanted.emplace(mention.guess.job, &mention);
        m_has_files = m_has_files || !mention.file.path.empty();
    }
}

void Selection::scan(const Path& directory, const FileNameReader& read_name, bool usual_names) {
    std::error_code error;
    std::filesystem::directory_iterator entries(directory, error);
    if (error) {
        throw Error("cannot read {}: {}", printable(directory.native()), error.message());
    }
    for (const auto& entry : entries) {
        const std::string name = entry.path().filename();
        if (const auto guess = read_name(name); guess && entry.is_regular_file(error)) {
            m_mentions.push_back({*guess, {name, entry.path()}, usual_names && !name.ends_with(".out")});
        }
    }
    if (m_mentions.empty()) {
        throw Error("{} contains no valid output files\nGive job ids, -u USER, --since TIME, or the files' pattern "
                    "with --slurm-format.",
                    printable(canonical(directory).native()));
    }
}

void Selection::take_arguments(const Strings& arguments, const FileNameReader& read_name) {
    Strings unusable;
    for (const auto& argument : arguments) {
        const auto names = parse_job_names(argument);
        for (const auto& [name, text] : names) {
            m_mentions.push_back({{name}, {text}});
        }
        if (const auto guess = names.empty() ? read_name(argument) : std::nullopt) {
            m_mentions.push_back({*guess, {argument, argument}});
        } else if (names.empty()) {
            unusable.push_back(argument);
        }
    }
    if (m_mentions.empty()) {
        throw UsageError("No valid jobs provided: no job id or output file in {}", some_of(unusable));
    }
    if (!unusable.empty()) {
        warn(fmt::format("no job id or output file in {}", some_of(unusable)));
    }
}

std::vector<JobId> Selection::ids() const {
    std::vector<JobId> ids;
    for (const auto& [name, mention] : m_wanted) {
        if (ids.empty() || ids.back() != name.id) {
            ids.push_back(name.id);
        }
    }
    return ids;
}

Selection::Match Selection::match(const JobRecord& job) {
    const std::scoped_lock lock(m_mutex);
    if (!job.array_tasks.empty()) {
        m_arrays.insert(job.family);
    }
    Match match;
    for (const auto& name : names_of(job)) {
        const bool is_own = !job.stands_for_many() && (name.part != Part::whole || name.id == job.id);
        const bool may_name = is_own && match.file == nullptr;
        for (auto [entry, end] = m_wanted.equal_range(name); entry != end; ++entry) {
            auto& mention = *entry->second;
            // "data_2024" is not the output of job 2024 if it is older than that job.
            if (mention.may_be_no_output && mention.file.modified() < job.submit.time_since_epoch() - Minutes{5}) {
                continue;
            }
            mention.matched = match.selected = true;
            match.file = may_name && !mention.file.path.empty() ? &mention.file : match.file;
        }
    }
    return match;
}

bool Selection::guess_again(bool query_is_filtered) {
    m_wanted.clear();
    for (auto& mention : m_mentions) {
        const auto [first, otherwise] = std::exchange(mention.guess, {mention.guess.job});
        // A filter may have hidden the array, and then a small number is far more likely its task than a job.
        if (!mention.matched && otherwise && !m_arrays.contains(first.id) &&
            (!query_is_filtered || otherwise > first.id)) {
            m_wanted.emplace(JobName{*otherwise}, &mention);
        }
    }
    return !m_wanted.empty();
}

Strings Selection::unmatched() const {
    Strings names;
    for (const auto& mention : m_mentions) {
        if (!mention.matched) {
            names.push_back(mention.file.name);
        }
    }
    return names;
}

} // namespace burro::rseff
