#pragma once

#include "burro/base/error.hpp"
#include "burro/slurm/list.hpp"

#include <functional>

namespace burro::slurm {

/// slurmdbd does not take connections.
using DatabaseDown = ErrorWithStatus<4>;
/// The connection broke, or timed out, before the answer was complete.
using DatabaseDropped = ErrorWithStatus<5>;

/// A connection to slurmdbd, for one thread at a time. Changes that are not committed are rolled back.
class Database {
public:
    /// Throws DatabaseDown.
    Database();
    ~Database();
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    /// Runs a slurmdb_*_get call: fetch<slurmdb_qos_rec_t>("the QOS list", [](void* handle) { return ...; }).
    /// Throws DatabaseDropped, or Error with slurmdbd's reason for refusing.
    template <typename Record>
    OwnedList<Record> fetch(std::string_view what, const std::function<xlist*(void*)>& call) const {
        return OwnedList<Record>(fetch_list(what, call));
    }

    /// Runs a slurmdb_*_add call. Throws DatabaseRefusal.
    void store(std::string_view what, const std::function<int(void*)>& call) const;

    /// Throws Error.
    void commit() const;

private:
    xlist* fetch_list(std::string_view what, const std::function<xlist*(void*)>& call) const;

    void* m_handle = nullptr;
    std::vector<int> m_sockets;
};

/// slurmdbd answered, with one of Slurm's error codes.
class DatabaseRefusal : public Error {
public:
    DatabaseRefusal(std::string_view what, int slurm_code);
    int code;
};

} // namespace burro::slurm
