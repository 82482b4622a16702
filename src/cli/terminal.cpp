#include "cli/terminal.hpp"

#include <iostream>

namespace changedet::cli {

void say(const std::string& message) { std::cerr << "changedet: " + printable(message) + '\n'; }

void print_table(const Table& rows) { std::cout << output::table_text(rows); }

}  // namespace changedet::cli
