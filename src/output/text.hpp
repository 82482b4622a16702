// Text for a person to read, the same in any locale.
#pragma once

#include <string>
#include <vector>

#include "changedet/core/geometry.hpp"

namespace changedet::output {

/// With each control character replaced, so that a file's name stays text, and on one line.
std::string printable(std::string text);

std::string join(const std::vector<std::string>& parts, const std::string& between);
std::string fixed(double value, int decimals);
std::string fixed(const Vec3d& v, int decimals, const std::string& between = ", ");

/// "1 scan", "2 scans".
std::string counted(std::size_t count, const std::string& noun);

using Table = std::vector<std::vector<std::string>>;

/// In aligned columns.
std::string table_text(const Table& rows);

}  // namespace changedet::output
