#include "changedet/options.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <type_traits>

#include "changedet/core/error.hpp"
#include "facade/option_rows.hpp"

namespace changedet {
namespace {

template <class Number>
std::string number_text(Number value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

/// Turns each form of row into an `OptionInfo`, and hands that on with its field.
template <class Visit>
struct RowReader {
  Visit visit;

  template <class Field>
  void operator()(const char* key, Field& field, const char* help) const {
    const auto type = std::is_arithmetic_v<Field> ? OptionType::boolean : OptionType::path;
    visit(OptionInfo{key, type, help, 0, 0, {}}, field);
  }
  template <class Field>
  void operator()(const char* key, Field& field, double min, double max, const char* help) const {
    const auto type = std::is_integral_v<Field> ? OptionType::integer : OptionType::real;
    visit(OptionInfo{key, type, help, min, max, {}}, field);
  }
  template <class Field>
  void operator()(const char* key, Field& field, std::initializer_list<const char*> choices,
                  const char* help) const {
    visit(OptionInfo{key, OptionType::choice, help, 0, 0, {choices.begin(), choices.end()}}, field);
  }
};

template <class AnyOptions, class Visit>
void visit_options(AnyOptions& options, const Visit& visit) {
  for_each_option(options, RowReader<const Visit&>{visit});
}

template <class AnyOptions, class Visit>
void visit_option(AnyOptions& options, std::string_view key, const Visit& visit) {
  bool found = false;
  visit_options(options, [&](const OptionInfo& info, auto& field) {
    if (info.key != key) return;
    found = true;
    visit(info, field);
  });
  if (!found) throw Error(ErrorCode::invalid_argument, "unknown option '" + std::string(key) + "'");
}

Error bad_value(const OptionInfo& info, std::string_view value) {
  std::string wanted = "true or false";
  if (info.type == OptionType::choice) {
    wanted = "one of ";
    for (const auto& choice : info.choices) wanted += choice + ", ";
    wanted.resize(wanted.size() - 2);
  } else if (info.type != OptionType::boolean) {
    wanted = std::string(info.type == OptionType::integer ? "a whole number" : "a number") +
             " from " + number_text(info.min) + " to " + number_text(info.max);
  }
  return {ErrorCode::invalid_argument,
          info.key + " must be " + wanted + ", not '" + std::string(value) + "'"};
}

template <class Field>
bool in_range(const OptionInfo& info, const Field& value) {
  if constexpr (std::is_enum_v<Field>) {
    return static_cast<std::size_t>(value) < info.choices.size();
  } else if constexpr (std::is_arithmetic_v<Field> && !std::is_same_v<Field, bool>) {
    return value >= static_cast<Field>(info.min) && value <= static_cast<Field>(info.max);
  } else {
    return true;
  }
}

template <class Field>
std::optional<Field> parse_field(const OptionInfo& info, std::string_view text) {
  if constexpr (std::is_same_v<Field, std::string>) {
    return std::string(text);
  } else if constexpr (std::is_same_v<Field, bool>) {
    const std::string word = lower_case(trimmed(text));
    if (word == "true" || word == "on" || word == "yes" || word == "1") return true;
    if (word == "false" || word == "off" || word == "no" || word == "0") return false;
    return std::nullopt;
  } else if constexpr (std::is_enum_v<Field>) {
    const auto found =
        std::find(info.choices.begin(), info.choices.end(), lower_case(trimmed(text)));
    if (found == info.choices.end()) return std::nullopt;
    return static_cast<Field>(found - info.choices.begin());
  } else {
    text = trimmed(text);
    if (text.substr(0, 1) == "+") text.remove_prefix(1);
    Field value{};
    const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
  }
}

template <class Field>
std::string field_text(const OptionInfo& info, const Field& value) {
  if constexpr (std::is_same_v<Field, std::string>) {
    return value;
  } else if constexpr (std::is_same_v<Field, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_enum_v<Field>) {
    const auto index = static_cast<int>(value);
    return in_range(info, value) ? info.choices[index] : number_text(index);
  } else {
    return number_text(value);
  }
}

}  // namespace

void Options::set(std::string_view key, std::string_view value) {
  visit_option(*this, key, [&](const OptionInfo& info, auto& field) {
    const auto parsed = parse_field<std::decay_t<decltype(field)>>(info, value);
    if (!parsed || !in_range(info, *parsed)) throw bad_value(info, value);
    field = *parsed;
  });
  lidar.is_voxel_size_chosen |= key == "voxel_size_m";
}

std::string Options::get(std::string_view key) const {
  std::string text;
  visit_option(*this, key,
               [&](const OptionInfo& info, const auto& field) { text = field_text(info, field); });
  return text;
}

void Options::validate() const {
  visit_options(*this, [](const OptionInfo& info, const auto& field) {
    if (!in_range(info, field)) throw bad_value(info, field_text(info, field));
  });
  if (lidar.min_range_m >= lidar.max_range_m) {
    throw Error(ErrorCode::invalid_argument, "min_range_m must be less than max_range_m");
  }
}

std::vector<OptionInfo> option_table() {
  std::vector<OptionInfo> table;
  const Options defaults;
  visit_options(defaults, [&](const OptionInfo& info, const auto&) { table.push_back(info); });
  return table;
}

}  // namespace changedet
