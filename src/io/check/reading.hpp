// Finds the reading of a log under which it agrees with itself.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "io/frames.hpp"
#include "io/log_options.hpp"

namespace changedet::io {

/// One way to understand a log's files.
struct Reading {
  LogOptions options;
  std::string note{};  ///< For the user: what sets it apart.
};

/// A log's scans, and what is open to doubt about them.
struct ReadingChoice {
  std::string description;  ///< For the user: where the poses come from.
  Reading usual;
  std::vector<Reading> alternatives;
  std::vector<Vec3d> written_route;
  /// The scans, with their poses under a reading.
  std::function<std::vector<FrameFile>(const LogOptions&)> place;
  bool may_hold_several_scans = false;  ///< Each cloud, if its points are in the world frame.
};

/// The usual reading, unless a sample of the scans contradicts it and bears out an alternative.
/// Throws, naming the cause and its flag, where the log is wrong in a way that no reading mends.
Reading choose_reading(const ReadingChoice& choice);

}  // namespace changedet::io
