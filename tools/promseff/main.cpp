#include "burro/host/command.hpp"
#include "burro/host/command_line.hpp"
#include "promseff.hpp"

int main(int argc, char** argv) {
    return burro::guarded_main("promseff", [&] {
        CLI::App app("Shows how well a job, running or finished, has used what it asked for.", "promseff");
        burro::Strings jobs;
        burro::PromseffOptions options;
        app.add_option("-j,--job,job", jobs, "Such as 123 or 120_3; by default, all your running jobs")
            ->delimiter(',')
            ->type_name("JOB");
        app.add_flag("--json", options.json, "Print JSON, one line a job");
        app.add_flag("--history", options.history, "Plot the job's use over time, from Prometheus");
        app.add_flag("-w,--watch", options.watch, "Repeat every 2 seconds until the jobs have ended");
        if (const auto status = burro::parse_command_line(app, argc, argv)) {
            return *status;
        }
        for (const auto& job : jobs) {
            options.jobs.push_back(burro::typed_job_name(job));
        }
        return burro::run_promseff(options);
    });
}
