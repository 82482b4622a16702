#include "io/folder.hpp"

#include <algorithm>
#include <utility>

#include "io/file.hpp"

namespace changedet::io {
namespace {

// Removes the digits that `text` begins with, and gives them.
std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

// A text that sorts as `name` should: each whole number is led by its length.
std::string sort_key(std::string_view name) {
  std::string key;
  bool in_fraction = false;
  while (!name.empty()) {
    std::string_view digits = take_digits(name);
    if (digits.empty()) {
      key += lower_case(name.substr(0, 1));
      name.remove_prefix(1);
      in_fraction = false;
      continue;
    }
    if (!in_fraction) {
      digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
      key += {'0', static_cast<char>(digits.size())};
    }
    key += digits;
    in_fraction = name.substr(0, 1) == ".";
    if (in_fraction) {
      key += '.';
      name.remove_prefix(1);
    }
  }
  return key;
}

template <class Visit>
void for_each_entry(const std::filesystem::path& folder, const Visit& visit) {
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().filename().native().front() != '.') visit(entry.path());
  }
  if (error) fail(folder, error.message());
}

}  // namespace

std::string frame_name(const std::filesystem::path& file) {
  const std::filesystem::path stem = file.stem();
  return extension_of(stem) == ".pcd" ? stem.stem() : stem;
}

std::vector<std::filesystem::path> list_folder(const std::filesystem::path& folder) {
  std::vector<std::pair<std::string, std::string>> keyed;
  for_each_entry(folder, [&](const std::filesystem::path& path) {
    keyed.emplace_back(sort_key(frame_name(path)), path.string());
  });
  std::sort(keyed.begin(), keyed.end());
  std::vector<std::filesystem::path> paths;
  paths.reserve(keyed.size());
  for (const auto& entry : keyed) paths.emplace_back(entry.second);
  return paths;
}

std::optional<std::filesystem::path> find_entry(const std::filesystem::path& folder,
                                                std::initializer_list<std::string_view> names) {
  std::optional<std::filesystem::path> found;
  for_each_entry(folder, [&](const std::filesystem::path& path) {
    const std::string name = path.filename();
    if (std::find(names.begin(), names.end(), lower_case(name)) == names.end()) return;
    if (found)
      fail(folder, "holds both " + found->filename().string() + " and " + name + "; keep one");
    found = path;
  });
  return found;
}

}  // namespace changedet::io
