#include "output_file.hpp"

#include "burro/base/error.hpp"
#include "burro/report/log_file.hpp"
#include "burro/report/report.hpp"
#include "burro/slurm/accounting.hpp"
#include "burro/slurm/live_jobs.hpp"
#include "burro/slurm/session.hpp"

#include <algorithm>
#include <fstream>
#include <mutex>

namespace burro {
namespace {

namespace fs = std::filesystem;

bool names_job(std::string_view name, std::string_view id) {
    const auto is_digit = [&](std::size_t at) { return at < name.size() && name[at] >= '0' && name[at] <= '9'; };
    for (auto at = name.find(id); at != std::string_view::npos; at = name.find(id, at + 1)) {
        if (!is_digit(at - 1) && !is_digit(at + id.size())) {
            return true;
        }
    }
    return false;
}

std::optional<Path> search(const Path& folder, const accounting::JobRecord& job) {
    constexpr unsigned most_entries = 200'000;
    std::vector<Path> found;
    std::error_code error;
    unsigned seen = 0;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error), end;
         entry != end && ++seen < most_entries; entry.increment(error)) {
        const std::string name = entry->path().filename();
        if (entry.depth() > 0 || name.starts_with('.')) {
            entry.disable_recursion_pending();
        }
        if ((names_job(name, job.display_id) || names_job(name, std::to_string(raw(job.id)))) &&
            kind_of_output(name, "", "") == OutputKind::log && entry->is_regular_file(error)) {
            found.push_back(entry->path());
        }
    }
    const auto rank = [&](const Path& path) {
        return std::tuple(names_job(path.filename().native(), job.display_id), fs::file_size(path, error) > 0,
                          path.extension() == ".err", fs::last_write_time(path, error));
    };
    return found.empty() ? std::nullopt : std::optional(std::ranges::max(found, {}, rank));
}

std::string recorded_work_dir(JobId id) {
    std::string folder;
    std::mutex mutex;
    accounting::read_jobs({.ids = {id}, .fields = {"WorkDir"}}, [&](accounting::JobRecord& run) {
        const std::scoped_lock lock(mutex);
        folder = run.id == id ? run.fields.front().text : folder;
        return accounting::Next::done;
    });
    return folder;
}

} // namespace

std::optional<Path> find_output(const accounting::JobRecord& job) {
    slurm::initialise();
    const auto files = slurm::load_job_files(job.id);
    if (!files) {
        return search(recorded_work_dir(job.id), job);
    }
    const Path output = Path(files->work_dir) / files->output;
    const Path errors = files->error.empty() ? output : Path(files->work_dir) / files->error;
    std::error_code none;
    if (is_launch_failure(job.wait_status)) {
        return exists(output, none) ? errors : output;
    }
    return !last_lines_of(errors).empty() ? errors : exists(output, none) ? output : search(files->work_dir, job);
}

Strings last_lines_of(const Path& file) {
    constexpr std::streamoff most_bytes = 16384;
    constexpr std::size_t most_lines = 10;
    constexpr std::size_t longest_line = 300;
    std::error_code none;
    if (!is_regular_file(file, none)) {
        return {};
    }
    std::ifstream stream(file, std::ios::ate);
    stream.seekg(std::max<std::streamoff>(stream.tellg() - most_bytes, 0));
    const std::string text(std::istreambuf_iterator<char>(stream), {});
    Strings lines;
    for (std::string_view line : split(without_report(text), '\n')) {
        // A progress bar redraws its line after each carriage return.
        line = line.substr(0, line.find_last_not_of("\r ") + 1);
        line.remove_prefix(line.rfind('\r') + 1);
        if (!line.empty()) {
            lines.emplace_back(line.substr(0, longest_line));
        }
    }
    lines.erase(lines.begin(), lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), most_lines)));
    return text.find('\0') == std::string::npos ? lines : Strings{};
}

} // namespace burro
