#pragma once

namespace burro {

/// `burrod control`: enrolment, membership and GPU reclaim. It returns only by throwing.
[[noreturn]] void run_control();

} // namespace burro
