// auth/slurm's credentials, from 23.11 on. Compare with src/common/sack_api.c, and with the claims in
// src/plugins/auth/slurm/internal.c. They are signed, and not encrypted.

#include "burro/base/base64.hpp"
#include "burro/base/error.hpp"
#include "burro/build_info.hpp"
#include "burro/ipc/signer.hpp"
#include "checked_releases.hpp"

#include <dlfcn.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace burro {
namespace {

/// Most of our commands start faster without libslurm, and slurmstepd has its own copy.
template <typename Function>
Function* slurms(const char* name) {
    void* function = ::dlsym(RTLD_DEFAULT, name);
    if (void* library = function == nullptr ? ::dlopen(build_info::slurm_library, RTLD_LAZY) : nullptr) {
        function = ::dlsym(library, name);
    }
    if (function == nullptr) {
        throw Error("libslurm has no {}, which auth/slurm needs", name);
    }
    return reinterpret_cast<Function*>(function);
}

/// JSON Web Tokens have an alphabet of their own, and no padding.
std::string from_web_base64(std::string text) {
    std::ranges::replace(text, '-', '+');
    std::ranges::replace(text, '_', '/');
    return from_base64(text.append((4 - text.size() % 4) % 4, '='));
}

class AuthSlurm : public Signer {
public:
    [[nodiscard]] std::string sign(std::string_view message, std::optional<Uid> reader) const override {
        constexpr auto anyone = static_cast<uid_t>(-1);
        char* token = slurms<char*(uid_t, const void*, int)>("sack_create")(
            reader ? raw(*reader) : anyone, message.data(), static_cast<int>(message.size()));
        if (token == nullptr) {
            throw Error("auth/slurm gives no credential; is slurmd or sackd running on this host?");
        }
        std::string credential = token;
        slurms<void(void*)>("slurm_xfree_ptr")(token);
        return credential;
    }

    [[nodiscard]] VerifiedMessage verify(std::string_view credential) const override {
        std::string token(credential);
        const auto parts = split(credential, '.');
        if (parts.size() != 3 || credential.find('\0') != std::string_view::npos ||
            slurms<int(char*)>("sack_verify")(token.data()) != 0) {
            throw Error("auth/slurm does not accept the credential");
        }
        const auto claims = nlohmann::json::parse(from_web_base64(std::string(parts[1])));
        return {claims.at("uid").get<Uid>(), from_web_base64(claims.value("payload", ""))};
    }
};

} // namespace

SharedSigner auth_slurm_signer() {
    return std::make_shared<AuthSlurm>();
}

} // namespace burro
