#include "sacctmgr.hpp"

#include "burro/host/process.hpp"

#include <algorithm>
#include <future>

namespace burro {
namespace {

/// Rows by their first field, `name`. Free text goes last, where a bar in it does no harm.
setup::Entities show(Strings arguments, const std::string& name, const Strings& fields) {
    arguments.insert(arguments.begin(), {"sacctmgr", "--noheader", "--parsable2", "show"});
    arguments.push_back("format=" + name + ',' + join(fields, ","));
    const std::string output = output_of(arguments);
    setup::Entities rows;
    for (const auto line : split(output, '\n')) {
        const auto values = split(line, '|');
        if (values.size() > fields.size()) {
            auto& settings = rows.emplace_back(values[0], setup::Settings{}).second;
            for (std::size_t i = 0; i < fields.size(); ++i) {
                settings.push_back({fields[i], std::string(values[i + 1])});
            }
        }
    }
    return rows;
}

} // namespace

setup::Accounting read_accounting(const std::string& cluster) {
    Strings qos_fields = setup::qos_fields();
    qos_fields.emplace_back("Description");
    auto qos = std::async(std::launch::async, show, Strings{"qos"}, "Name", qos_fields);
    auto described = std::async(std::launch::async, show, Strings{"account"}, "Account", Strings{"Description"});
    auto accounts = show({"association", "Cluster=" + cluster, "User="}, "Account", setup::account_fields());

    const auto descriptions = described.get();
    for (auto& [name, settings] : accounts) {
        const auto found = std::ranges::find(descriptions, name, &setup::Entities::value_type::first);
        if (found != descriptions.end()) {
            settings.push_back(found->second.front());
        }
    }
    return {qos.get(), accounts};
}

Strings holders_of_budgets() {
    Strings holders;
    for (const auto& [kind, name] : {std::pair{"qos", "Name"}, {"association", "Account"}}) {
        for (const auto& [holder, limits] : show({kind}, name, {"GrpTRESMins", "GrpWall", "MaxTRESMins"})) {
            if (!contains(holders, holder) &&
                std::ranges::any_of(limits, [](const setup::Setting& limit) { return !limit.value.empty(); })) {
                holders.push_back(holder);
            }
        }
    }
    return holders;
}

void run_sacctmgr(const Strings& arguments) {
    Strings command{"sacctmgr", "--immediate"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    output_of(command);
}

} // namespace burro
