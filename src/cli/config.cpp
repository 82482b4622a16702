#include "cli/config.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "cli/terminal.hpp"
#include "io/file.hpp"

namespace changedet::cli {
namespace {

std::string toml_text(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  std::ostringstream text;
  value.visit([&](const auto& typed) { text << typed; });
  return text.str();
}

bool is_path_option(const std::string& key) {
  const std::vector<OptionInfo> table = option_table();
  return std::any_of(table.begin(), table.end(), [&](const OptionInfo& option) {
    return option.key == key && option.type == OptionType::path;
  });
}

struct ConfigReader {
  std::filesystem::path folder;
  Options& options;
  std::set<std::string> seen{};

  void read(const toml::table& table) {
    for (const auto& [name, value] : table) {
      if (const auto* section = value.as_table()) {
        read(*section);
        continue;
      }
      try {
        set(io::lower_case(name.str()), toml_text(value));
      } catch (const Error& error) {
        io::fail("line " + std::to_string(value.source().begin.line) + ": " + error.what());
      }
    }
  }

  void set(std::string key, const std::string& text) {
    std::replace(key.begin(), key.end(), '-', '_');
    if (!seen.insert(key).second) io::fail(key + " is set twice");
    // A path is relative to the file, so that the two can be moved together.
    options.set(key, is_path_option(key) && !text.empty() ? (folder / text).string() : text);
  }
};

}  // namespace

std::string flag_of(const OptionInfo& option) {
  std::string flag = "--" + option.key;
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
}

std::string values_of(const OptionInfo& option) {
  if (option.type == OptionType::boolean) return "true|false";
  if (option.type == OptionType::choice) return join(option.choices, "|");
  if (option.type == OptionType::path) return "PATH";
  std::ostringstream range;
  range.precision(10);
  range << option.min << ".." << option.max;
  return range.str();
}

void read_config(const std::filesystem::path& file, Options& options) {
  std::error_code unreadable;  // Reported below.
  if (std::filesystem::file_size(file, unreadable) == 0) return;
  io::parse_file(file, [&](std::string_view text) {
    constexpr std::size_t kLargest = 1 << 16;
    if (text.size() > kLargest)
      io::fail("larger than the limit of " + std::to_string(kLargest) + " bytes");
    try {
      ConfigReader{file.parent_path(), options}.read(toml::parse(text));
    } catch (const toml::parse_error& error) {
      io::fail("line " + std::to_string(error.source().begin.line) + ": " + error.what());
    }
  });
}

}  // namespace changedet::cli
