// Text for the person at the terminal.
#pragma once

#include <string>

#include "report/text.hpp"

namespace changedet::cli {

using report::counted;
using report::fixed;
using report::join;
using report::printable;
using report::Table;

/// One line on standard error.
void say(const std::string& message);

/// On standard output, in aligned columns.
void print_table(const Table& rows);

}  // namespace changedet::cli
