#include "stepd.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"
#include "burro/host/users.hpp"
#include "burro/slurm/live_config.hpp"
#include "checked_releases.hpp"

#include <sys/socket.h>

#include <algorithm>

// libslurm exports this for pam_slurm_adopt, without a public header.
extern "C" int slurm_stepd_connect(const char* directory, const char* node, slurm_step_id_t* step,
                                   std::uint16_t* protocol);

namespace burro::slurm {
namespace {

// Compare these, the requests' layout and the sockets' names with src/common/stepd_api.{h,c} and msg_type.h.
constexpr int request_step_resume = 11;
constexpr int request_job_notify = 4022;

template <typename Value>
std::string bytes_of(Value value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// Sends a request and waits for the status, which only says whether it was needed.
bool exchange(const Fd& stepd, const std::string& request) {
    const timeval patience{5, 0}; // a step that is being paused takes 2 s to answer
    int status = 0;
    return stepd && ::setsockopt(stepd.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
           ::send(stepd.get(), request.data(), request.size(), MSG_NOSIGNAL) >= 0 &&
           ::recv(stepd.get(), &status, sizeof status, MSG_WAITALL) > 0;
}

std::string spool_directory(const std::string& node) {
    std::string directory = live_config()->slurmd_spooldir;
    for (const auto& [pattern, name] : {std::pair{"%n", node}, {"%h", short_host_name()}}) {
        if (const auto found = directory.find(pattern); found != std::string::npos) {
            directory.replace(found, 2, name);
        }
    }
    return directory;
}

} // namespace

LocalSteps::LocalSteps(JobId job, std::string node)
    : m_job(job), m_node(std::move(node)), m_spool(spool_directory(m_node)) {
    const std::string prefix = fmt::format("{}_{}.", m_node, raw(job));
    for (const auto& entry : std::filesystem::directory_iterator(m_spool)) {
        const std::string name = entry.path().filename();
        const auto step = parse_number<std::uint32_t>(name.starts_with(prefix) ? name.substr(prefix.size()) : "");
        if (step && *step != SLURM_EXTERN_CONT) {
            m_steps.push_back(*step);
        }
    }
    // The batch script and sinter's shell have the highest numbers.
    std::ranges::sort(m_steps, std::greater{});
}

Fd LocalSteps::connect(std::uint32_t step) const {
    slurm_step_id_t id{};
    id.job_id = raw(m_job);
    id.step_id = step;
    id.step_het_comp = NO_VAL;
    std::uint16_t protocol = 0;
    return Fd(slurm_stepd_connect(m_spool.c_str(), m_node.c_str(), &id, &protocol));
}

bool LocalSteps::tell(const std::string& message) const {
    const auto request = bytes_of(request_job_notify) + bytes_of(static_cast<int>(message.size() + 1)) + message + '\0';
    return std::ranges::any_of(m_steps, [&](std::uint32_t step) { return exchange(connect(step), request); });
}

// slurm_resume() would also book the job's cores a second time, which corrupts the controller's records.
void LocalSteps::wake() const {
    auto request = bytes_of(request_step_resume);
#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 11, 0)
    request += bytes_of(std::uint16_t{NO_VAL16}); // no specialised cores
#endif
    // The extern step must wake too, or slurmd may take the whole job for paused.
    exchange(connect(SLURM_EXTERN_CONT), request);
    for (const auto step : m_steps) {
        exchange(connect(step), request);
    }
}

} // namespace burro::slurm
