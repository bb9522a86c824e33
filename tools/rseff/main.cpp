#include "burro/host/command.hpp"
#include "burro/host/command_line.hpp"
#include "burro/host/users.hpp"
#include "columns.hpp"
#include "report.hpp"

#include <fmt/core.h>

namespace {

using namespace burro;
using namespace burro::rseff;

/// Of two flags that set one thing, the later wins.
template <typename Setting, typename Value>
CLI::Option* add_switch(CLI::App& app, const char* names, Setting& setting, Value value, const char* help) {
    return app.add_flag_callback(names, [&setting, value] { setting = value; }, help)->trigger_on_parse();
}

void add_selection(CLI::App& app, Options& options) {
    app.add_option("JOBS", options.jobs, "Job ids, output files, or one directory of them (default: this one)");
    // As in reportseff, an option may be repeated: an alias can set it, and its user set it again.
    app.option_defaults()->take_last()->group("Which jobs");
    app.add_option("-u,--user", options.user, "This user's jobs, by default of the last week")->type_name("NAME");
    app.add_flag_callback(
        "--me", [&] { options.user = std::to_string(raw(current_uid())); },
        "Your own jobs, by default of the last week");
    app.add_option("--since", options.since, "From this time, as in 7d or as for sacct; alone, all users' jobs")
        ->type_name("TIME");
    app.add_option("--until", options.until, "Up to this time")->type_name("TIME");
    app.add_option("-s,--state", options.state, "Only these states, as in CD,TO")->type_name("LIST");
    app.add_option("-S,--not-state", options.not_state, "Not these states")->type_name("LIST");
    app.add_option("--partition", options.partition, "Only these partitions")->type_name("LIST");
    app.add_option("-M,--cluster", options.cluster, "These clusters, or all")->type_name("LIST");
    app.add_option("--array-min-size", options.array_min_size, "Hide arrays with fewer tasks")->type_name("N");
    app.add_option("--slurm-format", options.slurm_format, "The output files' pattern, as in %x.%j.log")
        ->type_name("PATTERN");
    app.add_option("--extra-args", options.extra_args, "sacct's filters, as in '-A physics -q long'")
        ->type_name("WORDS");
}

void add_content(CLI::App& app, Options& options) {
    app.option_defaults()->group("What to show");
    app.add_option("--format", options.format, "Columns, each NAME[%[<^>][WIDTH[e]]]; a leading + adds to the default")
        ->type_name("LIST");
    app.add_flag_callback(
        "--helpformat",
        [] {
            fmt::print("{}\n", join(column_names(), "\n"));
            throw CLI::Success();
        },
        "List the columns");
    add_switch(app, "-n,--node", options.node_rows, true, "Add a row for each node");
    add_switch(app, "-N,--no-node", options.node_rows, false, "Undo -n");
    add_switch(app, "-g,--node-and-gpu", options.gpu_rows, true, "Add rows for nodes and GPUs");
    add_switch(app, "-G,--no-node-gpu", options.gpu_rows, false, "Undo -g");
    app.add_flag("--summary", options.summary, "Show totals and histograms instead of jobs");
    app.add_option("--group-by", options.group_by, "Show totals for each of these")
        ->transform(CLI::IsMember({"user", "account", "name", "array", "partition"}, CLI::ignore_case));
    app.add_flag("--advice", options.advice, "Show #SBATCH lines that fit each job name's runs (default: your own)")
        ->excludes("--summary", "--group-by");
    app.add_option("--sorting,--sort", options.sorting, "jobid (default), mtime, filename or any column")
        ->type_name("KEY");
    app.add_flag("-r,--reverse", options.reverse, "Reverse the order");
}

void add_output(CLI::App& app, Options& options) {
    app.option_defaults()->group("Output");
    add_switch(app, "-p,--parsable", options.style, Style::parsable, "Delimited text");
    app.add_option("-d,--delimiter", options.delimiter, "For --parsable (default: |)")->type_name("TEXT");
    add_switch(app, "--csv", options.style, Style::csv, "CSV, in seconds and bytes; unknown is empty");
    add_switch(app, "--json", options.style, Style::json, "JSON, in seconds and bytes; unknown is null");
    add_switch(app, "--color", options.colour, true, "Colour, even off a terminal or with NO_COLOR");
    add_switch(app, "--no-color", options.colour, false, "No colour");
    add_switch(app, "--no-pager", options.pager, false, "Do not page a long table");
    app.add_flag("--debug", options.debug, "Print the accounting records on standard error");
}

} // namespace

int main(int argc, char** argv) {
    return guarded_main("rseff", [&] {
        Options options;
        CLI::App app("Shows how well Slurm jobs used their time, CPUs, memory and GPUs.", "rseff");
        add_selection(app, options);
        add_content(app, options);
        add_output(app, options);
        app.option_defaults()->group("Options");
        if (const auto status = parse_command_line(app, argc, argv)) {
            return *status;
        }
        options.node_rows = options.node_rows || options.gpu_rows;
        options.summary = options.summary || !options.group_by.empty();
        if (options.advice && options.user.empty() && options.jobs.empty() && current_uid() != Uid::root) {
            options.user = std::to_string(raw(current_uid()));
        }
        report(options);
        return 0;
    });
}
