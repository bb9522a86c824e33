#pragma once

#include "burro/policy/cluster.hpp"

#include <memory>

namespace burro {

struct VerifiedMessage {
    Uid sender{};
    std::string message;
};

/// What Slurm itself uses to prove who sent a message. Both calls throw Error.
class Signer {
public:
    virtual ~Signer() = default;
    /// One line. Only `reader`, if given, can have it verified.
    [[nodiscard]] virtual std::string sign(std::string_view message, std::optional<Uid> reader) const = 0;
    [[nodiscard]] virtual VerifiedMessage verify(std::string_view credential) const = 0;
};

using SharedSigner = std::shared_ptr<const Signer>;

/// It also encrypts. An empty `socket` is munge's default.
SharedSigner munge_signer(std::string socket);
/// In lib/slurm/internals/sack.cpp.
SharedSigner auth_slurm_signer();

inline SharedSigner signer_of(const Cluster& cluster) {
    return cluster.uses_auth_slurm ? auth_slurm_signer() : munge_signer(cluster.munge_socket);
}

} // namespace burro
