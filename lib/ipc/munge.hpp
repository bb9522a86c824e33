#pragma once

#include "burro/base/ids.hpp"

#include <optional>
#include <string>

// Messages in munge credentials: encrypted, and signed with the sender's uid.
namespace burro {

/// Hexadecimal digits that nobody can foresee.
inline constexpr std::size_t nonce_size = 32;
std::string make_nonce();

/// `purpose` ties the message to one use. Only `reader`, if given, can open it. Throws Error if munged fails.
std::string to_credentials(const std::string& munge_socket, std::string_view message, std::string_view purpose,
                           std::optional<Uid> reader);

struct VerifiedMessage {
    Uid sender{};
    std::string message;
};

/// Throws Error unless all of it is genuine, of one sender and for this purpose.
VerifiedMessage from_credentials(const std::string& munge_socket, std::string_view encoded, std::string_view purpose);

} // namespace burro
