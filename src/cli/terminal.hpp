// Text for the person at the terminal.
#pragma once

#include <string>
#include <vector>

#include "changedet/core/geometry.hpp"

namespace changedet::cli {

/// With each control character replaced, so that a file's name stays text, and on one line.
std::string printable(std::string text);

/// One line on standard error.
void say(const std::string& message);

std::string join(const std::vector<std::string>& parts, const std::string& between);
std::string fixed(double value, int decimals);
std::string fixed(const Vec3d& v, int decimals, const std::string& between = ", ");

/// "1 scan", "2 scans".
std::string counted(std::size_t count, const std::string& noun);

using Table = std::vector<std::vector<std::string>>;

/// On standard output, in aligned columns.
void print_table(const Table& rows);

}  // namespace changedet::cli
