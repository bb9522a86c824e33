#include "credentials.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"

#include <sys/random.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

namespace burro {
namespace {

/// munged takes 1 MiB at most, in base64, so a long message is a credential a piece, each on a line.
constexpr std::size_t piece_size = std::size_t{512} << 10U;
constexpr std::size_t longest_credential = piece_size * 2;

std::string heading(std::string_view purpose, std::size_t piece, std::size_t pieces) {
    return fmt::format("slurm-burro 1 {} {}/{}\n", purpose, piece, pieces);
}

} // namespace

std::string make_nonce() {
    std::array<std::uint64_t, 2> bits{};
    if (::getrandom(bits.data(), sizeof bits, 0) != sizeof bits) {
        throw_errno("cannot get random bytes");
    }
    return fmt::format("{:016x}{:016x}", bits[0], bits[1]);
}

std::string to_credentials(const Signer& signer, std::string_view message, std::string_view purpose,
                           std::optional<Uid> reader) {
    Strings credentials(message.size() / piece_size + 1);
    for (std::size_t i = 0; i < credentials.size(); ++i) {
        credentials[i] = signer.sign(
            heading(purpose, i, credentials.size()).append(message.substr(i * piece_size, piece_size)), reader);
    }
    return join(credentials, "\n");
}

VerifiedMessage from_credentials(const Signer& signer, std::string_view encoded, std::string_view purpose) {
    if (std::cmp_greater(std::ranges::count(encoded, '\n'), encoded.size() / piece_size)) {
        throw Error("the message is not a credential");
    }
    const auto credentials = split(encoded, '\n');
    VerifiedMessage result;
    for (std::size_t i = 0; i < credentials.size(); ++i) {
        if (credentials[i].size() > longest_credential) {
            throw Error("the message is not a credential");
        }
        const auto [sender, piece] = signer.verify(credentials[i]);
        const auto expected = heading(purpose, i, credentials.size());
        if (!piece.starts_with(expected) || (i > 0 && sender != result.sender)) {
            throw Error("the credential was made for another message");
        }
        result.sender = sender;
        result.message += piece.substr(expected.size());
    }
    return result;
}

} // namespace burro
