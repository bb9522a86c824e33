#include "burro/host/access_list.hpp"

#include "burro/base/error.hpp"

#include <acl/libacl.h>

#include <memory>

namespace burro {
namespace {

template <typename Pointer>
using Owned = std::unique_ptr<std::remove_pointer_t<Pointer>, decltype(&::acl_free)>;

} // namespace

std::string read_access_list(const Path& path) {
    const Owned<acl_t> list(::acl_get_file(path.c_str(), ACL_TYPE_ACCESS), ::acl_free);
    const Owned<char*> text(list ? ::acl_to_any_text(list.get(), nullptr, ',', TEXT_NUMERIC_IDS) : nullptr, ::acl_free);
    if (!text) {
        throw_errno("cannot read the access list of {}", path.string());
    }
    return text.get();
}

void write_access_list(const Path& path, const std::string& entries) {
    const Owned<acl_t> list(::acl_from_text(entries.c_str()), ::acl_free);
    if (!list || ::acl_set_file(path.c_str(), ACL_TYPE_ACCESS, list.get()) != 0) {
        throw_errno("cannot set the access list of {}", path.string());
    }
}

} // namespace burro
