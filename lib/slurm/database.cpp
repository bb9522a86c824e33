#include "burro/slurm/database.hpp"

#include "burro/slurm/session.hpp"
#include "internals/slurmdbd.hpp"

#include <slurm/slurm_errno.h>
#include <slurm/slurmdb.h>

#include <algorithm>
#include <mutex>

namespace burro::slurm {
namespace {

/// Slurm's slurmdbd plugin sets up shared state, without a lock, as a connection opens and closes.
std::mutex connecting;

/// Slurm's codes from here up are slurmdbd's answers; those below are the system's and the transport's.
bool is_refusal(int code) {
    return code >= ESLURM_INVALID_PARTITION_NAME &&
           (code < SLURM_PROTOCOL_SOCKET_IMPL_TIMEOUT || code >= ESLURM_DB_CONNECTION);
}

} // namespace

DatabaseRefusal::DatabaseRefusal(std::string_view what, int slurm_code)
    : Error("slurmdbd refused the request for {}: {}", what, slurm_strerror(slurm_code)), code(slurm_code) {}

Database::Database() {
    initialise();
    const std::scoped_lock lock(connecting);
    errno = 0;
    m_handle = slurmdb_connection_get(nullptr);
    const int code = errno;
    if (m_handle == nullptr) {
        throw DatabaseDown("this cluster has no accounting database (see AccountingStorageType in slurm.conf)");
    }
    if (code != 0) {
        slurmdb_connection_close(&m_handle);
        throw DatabaseDown("cannot reach slurmdbd, Slurm's accounting database: {}", slurm_strerror(code));
    }
    m_sockets = prepare_database_sockets();
}

Database::~Database() {
    const std::scoped_lock lock(connecting);
    slurmdb_connection_close(&m_handle);
}

xlist* Database::fetch_list(std::string_view what, const std::function<xlist*(void*)>& call) const {
    xlist* list = nullptr;
    int code = 0;
    with_prompt_acknowledgements(m_sockets, [&] {
        errno = 0;
        list = call(m_handle);
        code = errno;
    });
    if (list != nullptr) {
        return list;
    }
    if (is_refusal(code)) {
        throw DatabaseRefusal(what, code);
    }
    throw DatabaseDropped("the connection to slurmdbd broke during the request for {}; try again", what);
}

void Database::store(std::string_view what, const std::function<int(void*)>& call) const {
    int code = SLURM_SUCCESS;
    with_prompt_acknowledgements(m_sockets, [&] { code = call(m_handle); });
    if (code != SLURM_SUCCESS) {
        throw DatabaseRefusal(what, code);
    }
}

void Database::commit() const {
    int code = SLURM_SUCCESS;
    with_prompt_acknowledgements(m_sockets, [&] { code = slurmdb_connection_commit(m_handle, true); });
    if (code != SLURM_SUCCESS) {
        throw Error("slurmdbd did not commit the change: {}", slurm_strerror(code));
    }
}

} // namespace burro::slurm
