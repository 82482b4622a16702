// Text for the person at the terminal.
#pragma once

#include <string>

#include "output/text.hpp"

namespace changedet::cli {

using output::counted;
using output::fixed;
using output::join;
using output::printable;
using output::Table;

/// One line on standard error.
void say(const std::string& message);

/// On standard output, in aligned columns.
void print_table(const Table& rows);

}  // namespace changedet::cli
