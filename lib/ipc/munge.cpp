#include "burro/base/error.hpp"
#include "burro/ipc/signer.hpp"

#include <munge.h>

namespace burro {
namespace {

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

class Munge : public Signer {
public:
    explicit Munge(std::string socket) : m_socket(std::move(socket)) {}

    [[nodiscard]] std::string sign(std::string_view message, std::optional<Uid> reader) const override {
        const auto context = make_context(m_socket);
        if (reader) {
            check(munge_ctx_set(context.get(), MUNGE_OPT_UID_RESTRICTION, static_cast<uid_t>(*reader)), context);
        }
        char* credential = nullptr;
        const auto status = munge_encode(&credential, context.get(), message.data(), static_cast<int>(message.size()));
        const Allocated owned(credential, std::free);
        check(status, context);
        return credential;
    }

    [[nodiscard]] VerifiedMessage verify(std::string_view credential) const override {
        if (!credential.starts_with("MUNGE:")) {
            throw Error("the message is not a munge credential");
        }
        const auto context = make_context(m_socket);
        void* payload = nullptr;
        int size = 0;
        uid_t sender = 0;
        const auto status =
            munge_decode(std::string(credential).c_str(), context.get(), &payload, &size, &sender, nullptr);
        const Allocated owned(payload, std::free);
        check(status, context);
        return {Uid{sender},
                std::string(std::string_view(static_cast<const char*>(payload), static_cast<std::size_t>(size)))};
    }

private:
    std::string m_socket;
};

} // namespace

SharedSigner munge_signer(std::string socket) {
    return std::make_shared<Munge>(std::move(socket));
}

} // namespace burro
