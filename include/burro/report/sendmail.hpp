#pragma once

#include "burro/report/mail.hpp"

namespace burro {

/// Hands the mail to the host's `sendmail`. Throws if that fails.
void send_mail(const Mail& mail);

} // namespace burro
