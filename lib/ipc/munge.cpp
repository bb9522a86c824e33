#include "munge.hpp"

#include "burro/base/error.hpp"
#include "burro/base/text.hpp"

#include <munge.h>
#include <sys/random.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <utility>

namespace burro {
namespace {

/// munged takes 1 MiB at most, in base64, so a long message is a credential a piece, each on a line.
constexpr std::size_t piece_size = std::size_t{512} << 10U;
constexpr std::size_t longest_credential = piece_size * 3 / 2;

using Context = std::unique_ptr<munge_ctx, decltype(&munge_ctx_destroy)>;
using Allocated = std::unique_ptr<void, decltype(&std::free)>;

void check(munge_err_t status, const Context& context) {
    if (status != EMUNGE_SUCCESS) {
        const char* detail = munge_ctx_strerror(context.get());
        throw Error("munge: {}", detail != nullptr ? detail : munge_strerror(status));
    }
}

Context make_context(const std::string& socket) {
    Context context(munge_ctx_create(), munge_ctx_destroy);
    if (!context) {
        throw std::bad_alloc();
    }
    if (!socket.empty()) {
        check(munge_ctx_set(context.get(), MUNGE_OPT_SOCKET, socket.c_str()), context);
    }
    return context;
}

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

std::string to_credentials(const std::string& munge_socket, std::string_view message, std::string_view purpose,
                           std::optional<Uid> reader) {
    const auto context = make_context(munge_socket);
    if (reader) {
        check(munge_ctx_set(context.get(), MUNGE_OPT_UID_RESTRICTION, static_cast<uid_t>(*reader)), context);
    }
    Strings credentials(message.size() / piece_size + 1);
    for (std::size_t i = 0; i < credentials.size(); ++i) {
        const auto piece = heading(purpose, i, credentials.size()).append(message.substr(i * piece_size, piece_size));
        char* credential = nullptr;
        const auto status = munge_encode(&credential, context.get(), piece.data(), static_cast<int>(piece.size()));
        const Allocated owned(credential, std::free);
        check(status, context);
        credentials[i] = credential;
    }
    return join(credentials, "\n");
}

VerifiedMessage from_credentials(const std::string& munge_socket, std::string_view encoded, std::string_view purpose) {
    if (std::cmp_greater(std::ranges::count(encoded, '\n'), encoded.size() / piece_size)) {
        throw Error("the message is not a munge credential");
    }
    const auto credentials = split(encoded, '\n');
    VerifiedMessage result;
    for (std::size_t i = 0; i < credentials.size(); ++i) {
        if (!credentials[i].starts_with("MUNGE:") || credentials[i].size() > longest_credential) {
            throw Error("the message is not a munge credential");
        }
        const auto context = make_context(munge_socket);
        void* payload = nullptr;
        int size = 0;
        uid_t sender = 0;
        const auto status =
            munge_decode(std::string(credentials[i]).c_str(), context.get(), &payload, &size, &sender, nullptr);
        const Allocated owned(payload, std::free);
        check(status, context);
        const std::string_view piece(static_cast<const char*>(payload), static_cast<std::size_t>(size));
        const auto expected = heading(purpose, i, credentials.size());
        if (!piece.starts_with(expected) || (i > 0 && Uid{sender} != result.sender)) {
            throw Error("the credential was made for another message");
        }
        result.sender = Uid{sender};
        result.message += piece.substr(expected.size());
    }
    return result;
}

} // namespace burro
