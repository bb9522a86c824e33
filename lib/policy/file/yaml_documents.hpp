#pragma once

#include "burro/base/error.hpp"

#include <yaml-cpp/yaml.h>

namespace burro {

/// A mistake in burro.yaml.
class MistakeOnLine : public Error {
public:
    MistakeOnLine(int number, const std::string& cause) : Error("{}", cause), line(number) {}
    int line;
};

/// Reads YAML as editors and web pages leave it. Throws MistakeOnLine.
std::vector<YAML::Node> yaml_documents(const std::string& text);

} // namespace burro
