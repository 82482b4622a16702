// Makes a cloud's points from a table's columns.
#pragma once

#include "io/clouds/cloud.hpp"
#include "io/clouds/table.hpp"

namespace changedet::io {

Cloud to_cloud(const Table& table);

}  // namespace changedet::io
