// Brings a cloud to metres, from the unit that the user gives or its file states.
#pragma once

#include <string>

#include "io/clouds/cloud.hpp"
#include "io/log_options.hpp"

namespace changedet::io {

/// Returns a note for the user if the file's own statement changed the coordinates.
std::string convert_to_metres(const LogOptions& options, Cloud& cloud);

}  // namespace changedet::io
