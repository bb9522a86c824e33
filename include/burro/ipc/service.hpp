#pragma once

#include "burro/base/ids.hpp"
#include "burro/ipc/message.hpp"

#include <functional>
#include <vector>

namespace burro {

/// Who may ask for an operation.
struct Access {
    std::string_view who; ///< Completes "only ... may".
    bool (*allows)(Uid caller);
};

/// The handler may still give each caller a different answer.
inline constexpr Access anyone{"users", [](Uid) { return true; }};
inline constexpr Access root_only{"root", [](Uid caller) { return caller == Uid::root; }};

/// A row of a daemon's table.
struct Route {
    /// `handle(caller, argument)` gives the result, or throws the reason for a refusal.
    template <typename Argument, typename Result, typename Handler>
    Route(Operation<Argument, Result> operation, Access who, Handler handle)
        : name(operation.name), access(who), handler([handle](Uid caller, const Json& argument) -> Json {
              if constexpr (std::is_same_v<Result, Nothing>) {
                  handle(caller, argument.get<Argument>());
                  return {};
              } else {
                  return Result(handle(caller, argument.get<Argument>()));
              }
          }) {}

    std::string_view name;
    Access access;
    std::function<Json(Uid, const Json&)> handler;
};

/// All that a daemon answers.
using Service = std::vector<Route>;

/// Every failure becomes a reply.
std::string answer(const Service& service, Uid caller, std::string_view request);

} // namespace burro
