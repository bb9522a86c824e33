// Between slurmdbd's records and the settings of slurm_config::QosOrAccount.
#pragma once

#include "../internals/undeclared.hpp"
#include "burro/slurm/database.hpp"
#include "burro/slurm_config/accounting.hpp"

#include <deque>

namespace burro::slurm {

/// Records name QOS and resources by number.
struct Numbering {
    using Ids = std::map<std::string, std::uint32_t>;

    Ids qos;
    Ids resources; ///< By names such as "cpu" and "gres/gpu".
};

slurm_config::Settings settings_of(const slurmdb_qos_rec_t& qos, const Numbering& numbering);
slurm_config::Settings settings_of(const slurmdb_assoc_rec_t& account, const Numbering& numbering);

/// Fills in records, and owns what they then point to. Throws Error for a name that slurmdbd does not know.
class RecordWriter {
public:
    explicit RecordWriter(const Numbering& numbering) : m_numbering(numbering) {}

    slurmdb_qos_rec_t qos(const slurm_config::Settings& settings, const slurm_config::Settings& before = {});
    slurmdb_assoc_rec_t account(const slurm_config::Settings& settings);
    char* keep(std::string text) { return m_texts.emplace_back(std::move(text)).data(); }

private:
    [[nodiscard]] Strings qos_ids(const std::string& names, std::string_view sign = "") const;
    xlist* removal_of(const std::string& preempted);
    xlist* keep_list(const Strings& items) { return m_lists.emplace_back(string_list(items)).get(); }

    const Numbering& m_numbering;
    std::deque<std::string> m_texts;
    std::vector<OwnedList<char>> m_lists;
};

} // namespace burro::slurm
