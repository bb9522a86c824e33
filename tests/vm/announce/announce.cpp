// Usage: announce JOB CGROUP...   For benchmarks: makes burrod follow each folder as a run, of JOB, JOB + 1 and so on.

#include "burro/base/text.hpp"
#include "burro/host/command.hpp"
#include "burro/measure/run_file.hpp"

using namespace burro;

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
                });
        }
        return 0;
    });
}
