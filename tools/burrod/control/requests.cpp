#include "requests.hpp"

#include "burro/host/users.hpp"
#include "burro/ipc/published.hpp"
#include "burro/slurm/privacy.hpp"
#include "job_requests.hpp"
#include "member_requests.hpp"

namespace burro {
namespace {

constexpr Access daemons{"root and SlurmUser",
                         [](Uid caller) { return caller == Uid::root || caller == current_uid(); }};

/// `burrod control` also runs on pools' nodes, which must not write accounts.
Cluster controlled_cluster() {
    Cluster cluster = applied_cluster();
    if (!cluster.here.is_controller) {
        throw Error("only the controller, {}, takes that request", cluster.controller);
    }
    return cluster;
}

/// Whether the caller may see a user's jobs. Slurm is asked once, and only about others'.
std::function<bool(Uid)> viewer(Uid caller) {
    return [caller, sees_all = std::optional<bool>()](Uid owner) mutable {
        return owner == caller || (sees_all ? *sees_all : sees_all.emplace(slurm::sees_all_jobs(caller)));
    };
}

} // namespace

Service control_service(ControlState& state) {
    Membership& members = state.membership;
    // clang-format off
    return {
        {control::who_am_i,      anyone,    [&](Uid caller, Nothing) { return members.classes_of(caller); }},
        {control::enrol,         anyone,    [&](Uid caller, Nothing) { return enrol(members, controlled_cluster(), caller); }},
        // These three act only on the pools that the caller heads.
        {control::list_users,    anyone,    [&](Uid caller, Nothing) { return list_users(members, controlled_cluster(), caller); }},
        {control::add_member,    anyone,    [&](Uid caller, const auto& who) { return change_member(members, controlled_cluster(), caller, who, true); }},
        {control::remove_member, anyone,    [&](Uid caller, const auto& who) { return change_member(members, controlled_cluster(), caller, who, false); }},
        {control::reconcile,     root_only, [&](Uid, Nothing) { members.reconcile_all(controlled_cluster()); }},

        {control::extend,        anyone,    [&](Uid caller, const auto& it) { return extend_job(controlled_cluster(), caller, it.first, Minutes{it.second}); }},
        {control::history,       anyone,    history_for},
        {control::measurements,  anyone,    [&](Uid caller, const auto& jobs) { return measurements_for(caller, state.summaries, jobs); }},
        {control::report,        anyone,    [&](Uid caller, const auto& job) { return report_for(caller, state.summaries, job); }},
        {control::stored_summaries, anyone, [&](Uid caller, const auto& runs) { return state.private_summaries.find(runs, viewer(caller)); }},
        {control::forward,       anyone,    [&](Uid caller, const auto& requests) { return state.broker.ask(caller, requests); }},

        {control::has_claim,     daemons,   [&](Uid, const auto& pool) { return state.queues.of(pool)->schedule.claimant.has_value(); }},
        {control::queue_view,    daemons,   [&](Uid, const auto& node) { return state.queue_views.of(node); }},
        {control::store_summary, daemons,   [&](Uid, const auto& it) { state.private_summaries.add(get<0>(it), get<1>(it), get<2>(it)); }},
        {control::poll,          root_only, [&](Uid, const auto& from) { return state.broker.poll(from.first, from.second); }},
        {control::add_parts,     root_only, [&](Uid, const auto& parts) { state.summaries.add(parts); }},
    };
    // clang-format on
}

} // namespace burro
