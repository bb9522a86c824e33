#pragma once

#include "burro/ipc/signer.hpp"

#include <optional>
#include <string>

// Messages of any length in credentials, each for one use.
namespace burro {

/// Hexadecimal digits that nobody can foresee.
inline constexpr std::size_t nonce_size = 32;
std::string make_nonce();

/// `purpose` ties the message to one use. Only `reader`, if given, can open it. Throws Error.
std::string to_credentials(const Signer& signer, std::string_view message, std::string_view purpose,
                           std::optional<Uid> reader);

/// Throws Error unless all of it is genuine, of one sender and for this purpose.
VerifiedMessage from_credentials(const Signer& signer, std::string_view encoded, std::string_view purpose);

} // namespace burro
