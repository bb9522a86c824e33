#pragma once

#include "burro/ipc/service.hpp"
#include "sampler.hpp"

namespace burro {

/// What callers on any host may ask.
Service cluster_service(Sampler& sampler, const Spool& spool);
/// That and more, for this host's socket alone: elsewhere, `burrod web`'s uid can be somebody else's.
Service local_service(Sampler& sampler, const Spool& spool);

} // namespace burro
