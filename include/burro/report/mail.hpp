#pragma once

#include "burro/base/text.hpp"

#include <functional>

namespace burro {

struct Recipients {
    Strings allowed;
    Strings outside; ///< Plain addresses in other domains.
    Strings refused;
};

/// Sorts the addresses of --mail-user. An allowed one is a local user's name, or a plain address at exactly one of
/// `domains`, which are in lower case.
Recipients check_recipients(std::string_view list, const Strings& domains,
                            const std::function<bool(const std::string&)>& is_local_user);

struct Mail {
    std::string from; ///< Empty to leave it to the mail server.
    Strings to;
    std::string subject; ///< Any text: it stays text, on one line.
    std::string body;
};

/// As sendmail reads it.
std::string compose(const Mail& mail);

/// Printable, and cut to a length that a line of mail can hold.
std::string shortened(std::string_view text);

} // namespace burro
