#pragma once

#include <functional>
#include <vector>

// Each call to slurmdbd would wait 40 ms for a TCP acknowledgement, and libslurm gives no way to its socket.
// Compare with the writes in src/common/persist_conn.c. If these do nothing, calls are only slower.
namespace burro::slurm {

/// Finds the sockets that lead to slurmdbd's port, and has them send at once.
std::vector<int> prepare_database_sockets();
void with_prompt_acknowledgements(const std::vector<int>& sockets, const std::function<void()>& calls);

} // namespace burro::slurm
