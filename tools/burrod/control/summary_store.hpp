#pragma once

#include "burro/ipc/control_requests.hpp"

#include <mutex>

namespace burro {

/// The summaries that must not pass through slurmdbd. Any thread may call it.
class SummaryStore {
public:
    /// It is on disk when this returns. A later one of the same run replaces it.
    void add(control::RunKey run, Uid owner, const std::string& summary);
    /// As control::stored_summaries answers.
    [[nodiscard]] Strings find(const std::vector<control::RunKey>& runs, const std::function<bool(Uid)>& may_see) const;

private:
    std::mutex m_writing;
};

} // namespace burro
