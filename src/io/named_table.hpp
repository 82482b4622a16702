// Finds a table by its line of column names. Columns that are not read may hold any text.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "io/text.hpp"

namespace changedet::io {

/// Is given a line's `bare_names`, and the first row below it, which has as many cells.
using HeaderTest = std::function<bool(const Rows& names, const Rows& first)>;

/// The rows, on the first, below a header that has their delimiter. The header may be a comment.
std::optional<Rows> find_named_table(std::string_view text, const HeaderTest& is_header);

}  // namespace changedet::io
