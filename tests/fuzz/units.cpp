#include "burro/base/units.hpp"

#include "fuzz.hpp"

void burro::fuzz(const std::string& input) {
    const std::string retyped = " \t" + lower(input) + " \r\n";

    const auto duration = accepted([&] { return parse_duration(input); });
    require(duration == accepted([&] { return parse_duration(retyped); }), "case and blanks change no duration");
    if (duration) {
        require(*duration >= Seconds{0}, "no duration is negative");
        require(parse_duration(slurm_time(*duration)) == duration, "Slurm's spelling reads back");
        require(parse_duration(human_duration(*duration)) == duration, "the spelling in words reads back");
    }

    const auto size = accepted([&] { return parse_size(input); });
    require(size == accepted([&] { return parse_size(retyped); }), "case and blanks change no size");
    require(!size || parse_size(slurm_size(*size)).mib() == size->mib(), "a size reads back");

    const auto share = accepted([&] { return parse_percentage(input); });
    require(!share || (*share >= 0 && *share <= 1), "a percentage is from 0 to 1");

    const auto shown = printable(input);
    require(printable(shown) == shown && shown.find_first_of("\n\r\x1b") == std::string::npos, "text stays text");
}
