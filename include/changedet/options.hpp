// Every setting, and the table that names them for the C ABI, the flags, TOML files and the docs.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "changedet/camera_options.hpp"
#include "changedet/core/export.hpp"
#include "changedet/lidar_options.hpp"

namespace changedet {

struct CHANGEDET_EXPORT Options {
  int threads = 2;
  LidarOptions lidar;
  CameraOptions camera;
  double confirm_after_s = 1;  ///< How long a change must stand in view to be confirmed.
  int routine_patrols = 60;    ///< For how many patrols a spot remembers what came and went.

  /// By the key in `option_table()`. An unknown key or a value out of range throws.
  void set(std::string_view key, std::string_view value);
  std::string get(std::string_view key) const;

  /// Throws if a field that was assigned directly is out of range.
  void validate() const;
};

enum class OptionType { boolean, integer, real, choice, path };

struct OptionInfo {
  std::string key;  ///< In snake_case; the flag is the same with dashes.
  OptionType type = OptionType::real;
  std::string help;
  double min = 0, max = 0;
  std::vector<std::string> choices;
};

CHANGEDET_EXPORT std::vector<OptionInfo> option_table();

}  // namespace changedet
