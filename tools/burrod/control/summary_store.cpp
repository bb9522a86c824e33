#include "summary_store.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <set>

namespace burro {
namespace {

/// Lines of "JOB SUBMITTED OWNER JS1 .", for a thousand ids. The last word shows that the line is whole.
Path file_of(JobId job) {
    return paths::private_summaries() / fmt::format("{}.v1", raw(job) / 1000);
}

} // namespace

void SummaryStore::add(control::RunKey run, Uid owner, const std::string& summary) {
    const std::scoped_lock lock(m_writing);
    const Path path = file_of(run.first);
    if (!std::filesystem::exists(path)) {
        std::filesystem::create_directories(path.parent_path());
        std::filesystem::permissions(path.parent_path(), std::filesystem::perms::owner_all);
        write_atomically(path, "", 0600);
    }
    const Fd file(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    // The first newline ends a line that a crash has cut short.
    write_all(file.get(), fmt::format("\n{} {} {} {} .", raw(run.first), run.second, raw(owner), summary));
    if (::fdatasync(file.get()) != 0) {
        throw_errno("cannot write {}", path.string());
    }
}

Strings SummaryStore::find(const std::vector<control::RunKey>& runs, const std::function<bool(Uid)>& may_see) const {
    if (!std::filesystem::exists(paths::private_summaries())) {
        return {};
    }
    std::multimap<control::RunKey, std::size_t> places;
    std::set<std::uint32_t> thousands;
    for (const auto& run : runs) {
        places.emplace(run, places.size());
        thousands.insert(raw(run.first) / 1000);
    }
    Strings summaries(runs.size());
    for (const auto thousand : thousands) {
        const std::string text = read_file(file_of(JobId{thousand * 1000}), std::size_t{1} << 30U).value_or("");
        for (const auto line : split(text, '\n')) {
            const auto words = split(line, ' ');
            if (words.size() != 5 || words[4] != ".") {
                continue;
            }
            const auto number = [&](std::size_t index) {
                return parse_number<std::uint32_t>(words[index]).value_or(0);
            };
            for (auto [place, end] = places.equal_range({JobId{number(0)}, parse_number<long>(words[1]).value_or(0)});
                 place != end; ++place) {
                summaries[place->second] = may_see(Uid{number(2)}) ? words[3] : "";
            }
        }
    }
    return summaries;
}

} // namespace burro
