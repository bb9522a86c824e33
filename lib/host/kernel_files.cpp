#include "burro/host/kernel_files.hpp"

#include "burro/base/text.hpp"

namespace burro {

std::string read_kernel_file(const Path& file) {
    try {
        return read_file(file).value_or("");
    } catch (const std::runtime_error&) {
        return "";
    }
}

std::optional<std::uint64_t> number_in(std::string_view text, std::string_view key) {
    constexpr std::string_view separators = " \t\n=:";
    for (bool is_next = key.empty(); !text.empty();) {
        const auto word = text.substr(0, text.find_first_of(separators));
        if (is_next && !word.empty()) {
            return parse_number<std::uint64_t>(word);
        }
        is_next = is_next || word == key;
        text.remove_prefix(std::min(word.size() + 1, text.size()));
    }
    return std::nullopt;
}

std::map<std::uint32_t, Path> numbered_folders(const Path& parent, std::string_view prefix, std::string_view suffix) {
    std::map<std::uint32_t, Path> folders;
    std::error_code gone;
    for (const auto& entry : std::filesystem::directory_iterator(parent, gone)) {
        const std::string name = entry.path().filename();
        if (name.starts_with(prefix) && name.ends_with(suffix)) {
            const auto digits = name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
            if (const auto number = parse_number<std::uint32_t>(digits)) {
                folders[*number] = entry.path();
            }
        }
    }
    return folders;
}

} // namespace burro
