#pragma once

#include "membership.hpp"

// Enrolment, for users and for heads of projects. A refusal is thrown as Error.
namespace burro {

std::string enrol(Membership& membership, const Cluster& cluster, Uid caller);
/// `who` is USER, or POOL/USER for someone who heads several pools.
std::string change_member(Membership& membership, const Cluster& cluster, Uid caller, const std::string& who, bool add);
/// Of the pools that the caller heads.
std::map<std::string, UserClass> list_users(const Membership& membership, const Cluster& cluster, Uid caller);

} // namespace burro
