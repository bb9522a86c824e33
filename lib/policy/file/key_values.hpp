#pragma once

#include "burro/policy/policy.hpp"
#include "policy_values.hpp"

// The values that only one key or a few have. Each reader throws Error on a bad one.
namespace burro {

bool is_off(const YAML::Node& node);
std::optional<Seconds> duration_or_off(const YAML::Node& node, Seconds least);
/// "0.75", or "75%" as systemd and top write it.
double cores_of(const YAML::Node& node);
/// A percentage, or else a size, which is put in `size`.
double share_of(const YAML::Node& node, std::optional<Bytes>& size);
double memory_share_of(const YAML::Node& node, std::optional<Bytes>& size);
double member_share_of(const YAML::Node& node);
std::optional<Bytes> login_memory_of(const YAML::Node& node, bool& is_limited);

/// The midnight that ends a day such as 2027-03-31, in the local zone.
Timestamp end_of_day(const YAML::Node& node);
std::map<std::string, PersonalLimits> exceptions_of(const YAML::Node& node);

std::string absolute_path(const std::string& path);
Strings paths_of(const YAML::Node& node);
Strings open_gpus_of(const YAML::Node& node);
std::map<std::string, Bytes> quotas_of(const YAML::Node& node);
std::map<std::string, Seconds> expiries_of(const YAML::Node& node);

Strings names_of(const YAML::Node& node, std::string_view others);
Strings domains_of(const YAML::Node& node);
std::string address_of(const YAML::Node& node);
std::string url_of(const YAML::Node& node);
/// "2", "a100", "a100:2" or a list of them.
GpuCounts gpu_counts_of(const YAML::Node& node);

} // namespace burro
