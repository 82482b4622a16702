// The rows of `option_table()` as flags and as a TOML file.
#pragma once

#include <filesystem>
#include <string>

#include "changedet/options.hpp"

namespace changedet::cli {

std::string flag_of(const OptionInfo& option);

/// What the option takes: "0..1", "true|false" or its choices.
std::string values_of(const OptionInfo& option);

/// Keys are the table's, or the flags' without the leading dashes. Sections only group them.
void read_config(const std::filesystem::path& file, Options& options);

}  // namespace changedet::cli
