// Which of a job's files may take the report. Text after the end of data would corrupt it.
#pragma once

#include <string_view>

namespace burro {

enum class OutputKind { log, unknown, data };

/// From the file's name and its first and last few thousand bytes.
OutputKind kind_of_output(std::string_view name, std::string_view start, std::string_view end);

} // namespace burro
