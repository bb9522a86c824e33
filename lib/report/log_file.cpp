#include "burro/report/log_file.hpp"

#include "burro/base/text.hpp"

#include <algorithm>

namespace burro {
namespace {

bool is_binary(std::string_view text) {
    // Progress bars and colours bring the other control characters into a log.
    return std::ranges::any_of(text, [](char byte) { return byte >= 0 && byte < '\a'; });
}

bool is_document(std::string_view start, std::string_view end) {
    const auto opens = [&](std::string_view bracket, std::string_view then) {
        const auto rest = start.starts_with(bracket) ? trim(start.substr(bracket.size())) : "";
        return !rest.empty() && then.find(rest.front()) != std::string_view::npos;
    };
    return (opens("{", "\"}") && end.ends_with('}')) || (opens("[", "{[\"]") && end.ends_with(']')) ||
           start.starts_with("<?xml") || start.starts_with("##fileformat=") || start.starts_with("@HD\t");
}

} // namespace

OutputKind kind_of_output(std::string_view name, std::string_view start, std::string_view end) {
    static const Strings data =
        split_list("json jsonl ndjson csv tsv tab xml html svg yaml yml toml sql tex ps dat gz bz2 xz zst zip tar "
                   "fa fasta faa fna fq fastq sam vcf bed bedgraph gff gff3 gtf paf nwk pdb cif sdf xyz gro",
                   ' ');
    static const Strings logs{"out", "log", "err", "stdout", "stderr", "output", "error"};
    const std::string ending = lower(name.substr(name.rfind('.') + 1));
    if (contains(data, ending) || is_binary(start) || is_binary(end) || is_document(trim(start), trim(end))) {
        return OutputKind::data;
    }
    // As in "train.o123" and "log.123".
    const bool is_numbered = parse_number<unsigned>(ending.substr(ending.starts_with('o') ? 1 : 0)).has_value();
    return contains(logs, ending) || is_numbered ? OutputKind::log : OutputKind::unknown;
}

} // namespace burro
