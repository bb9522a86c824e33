#pragma once

#include "burro/report/report.hpp"

namespace burro {

/// A box of # lines: the title, the rows, and then each paragraph, wrapped. All text is made printable.
std::string draw_box(std::string_view title, const ReportRows& rows, const Strings& paragraphs);

} // namespace burro
