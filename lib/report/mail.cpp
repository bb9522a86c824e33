#include "burro/report/mail.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace burro {
namespace {

/// Mail servers read %, !, |, / and a leading - as routes, programs, files and options.
bool is_plain_mailbox(std::string_view name) {
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789._+-'";
    return !name.empty() && name.size() <= 64 && name.front() != '-' &&
           lower(name).find_first_not_of(allowed) == std::string::npos;
}

/// RFC 2047, for what is not ASCII or would be read as encoded already.
std::string header_text(const std::string& text) {
    const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
    if (std::ranges::all_of(text, is_ascii) && text.find("=?") == std::string::npos) {
        return text;
    }
    constexpr std::size_t word_length = 42;
    Strings words(1);
    for (const char byte : text) {
        if (words.back().size() >= word_length && !continues_character(byte)) {
            words.emplace_back();
        }
        const bool plain = is_ascii(byte) && std::isalnum(byte) != 0;
        words.back() += plain ? std::string(1, byte) : fmt::format("={:02X}", static_cast<unsigned char>(byte));
    }
    return fmt::format("=?UTF-8?Q?{}?=", join(words, "?=\n =?UTF-8?Q?"));
}

} // namespace

Recipients check_recipients(std::string_view list, const Strings& domains,
                            const std::function<bool(const std::string&)>& is_local_user) {
    Recipients recipients;
    for (auto& address : split_list(list)) {
        const auto at = address.find('@');
        const bool allowed =
            is_plain_mailbox(address.substr(0, at)) &&
            (at == std::string::npos ? is_local_user(address) : contains(domains, lower(address.substr(at + 1))));
        const bool is_plain = at != std::string::npos && is_plain_mailbox(address.substr(0, at)) &&
                              is_plain_mailbox(address.substr(at + 1));
        (allowed    ? recipients.allowed
         : is_plain ? recipients.outside
                    : recipients.refused)
            .push_back(std::move(address));
    }
    return recipients;
}

std::string shortened(std::string_view text) {
    auto safe = printable(text);
    std::size_t head = 200;
    std::size_t tail = safe.size() - 100;
    if (safe.size() <= 400) {
        return safe;
    }
    // The end of Slurm's subject says what happened.
    while (continues_character(safe[head])) {
        --head;
    }
    while (continues_character(safe[tail])) {
        ++tail;
    }
    return safe.replace(head, tail - head, "...");
}

std::string compose(const Mail& mail) {
    return fmt::format("{}To: {}\nSubject: {}\nAuto-Submitted: auto-generated\nMIME-Version: 1.0\n"
                       "Content-Type: text/plain; charset=UTF-8\nContent-Transfer-Encoding: 8bit\n\n{}",
                       mail.from.empty() ? "" : fmt::format("From: {}\n", printable(mail.from)), join(mail.to, ",\n "),
                       header_text(shortened(mail.subject)), mail.body);
}

} // namespace burro
