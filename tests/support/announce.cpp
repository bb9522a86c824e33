// Usage: announce JOB CGROUP...   Makes burrod follow each folder as a run, of JOB, JOB + 1 and so on.
// In the environment, OWNER may give the runs a uid, and GPU the minor number of a card.

#include "burro/base/text.hpp"
#include "burro/host/command.hpp"
#include "burro/measure/run_file.hpp"

using namespace burro;

namespace {

std::optional<std::uint32_t> number_in(const char* variable) {
    return parse_number<std::uint32_t>(or_empty(std::getenv(variable)));
}

} // namespace

int main(int argc, char** argv) {
    return guarded_main("announce", [&] {
        const Strings words(argv + 1, argv + argc);
        auto number = parse_number<std::uint32_t>(words.at(0)).value();
        for (auto folder = words.begin() + 1; folder != words.end(); ++folder) {
            const JobId job{number++};
            RunFile::open(RunFile::path_of(job, Cgroup(*folder).id()), RunFile::IfMissing::create)
                ->update([&](Run& run) {
                    run = {
                        .job = job, .began = now(), .cgroup = ShortText(*folder), .open_steps = 1, .start = instant()};
                    run.uncounted_steps = 1;
                    run.spans_nodes = std::getenv("SEVERAL_NODES") != nullptr;
                    run.owner = Uid{number_in("OWNER").value_or(0)};
                    if (const auto minor = number_in("GPU")) {
                        run.gpus.front() = GpuReading{.minor = *minor};
                    }
                });
        }
        return 0;
    });
}
