#include "threads.hpp"

#include "burro/base/error.hpp"
#include "burro/base/hosts.hpp"
#include "burro/ipc/published.hpp"

#include <algorithm>
#include <mutex>

namespace burro::slurm {
namespace {

std::map<std::string, unsigned> load_threaded_nodes() {
    std::map<std::string, unsigned> nodes;
    for (const auto& [threads, list] : published_cluster().value_or(Cluster{}).threaded_nodes) {
        for (auto& name : expand_hosts(list)) {
            nodes[std::move(name)] = threads;
        }
    }
    return nodes;
}

unsigned threads_per_core(const std::string& node) {
    static std::mutex mutex;
    static std::map<std::string, unsigned> known;
    static Timestamp read_at;
    const std::scoped_lock lock(mutex);
    if (now() > read_at + Seconds{10}) {
        read_at = now();
        known = load_threaded_nodes();
    }
    const auto found = known.find(node);
    return found == known.end() ? 1 : found->second;
}

} // namespace

unsigned spare_threads(unsigned asked, unsigned allocated, std::string_view nodes) {
    try {
        if (asked == 0 || allocated <= asked || nodes.empty()) {
            return 0;
        }
        // With more, it has cores that it did not ask for, as under --exclusive.
        return allocated <= std::uint64_t{asked} * threads_per_core(expand_hosts(nodes).front()) ? allocated - asked
                                                                                                 : 0;
    } catch (const Error&) {
        return 0; // no report fails for a damaged snapshot
    }
}

} // namespace burro::slurm
