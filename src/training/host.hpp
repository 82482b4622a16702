// What training and scoring need from the program that runs them. They print nothing themselves.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>

#include "changedet/changedet.hpp"
#include "io/log.hpp"

namespace changedet::training {

class Host {
 public:
  virtual ~Host() = default;

  virtual io::Log open_log(const std::filesystem::path& folder) const = 0;

  /// Maps a log or a merged cloud into a file that lasts as long as the host.
  virtual Map make_map(const std::filesystem::path& source, const Options& options) = 0;

  /// Calls `step` with each index below `count`, in order, and may show the progress.
  virtual void for_each(const std::string& stage, std::size_t count,
                        const std::function<void(std::size_t)>& step) const = 0;

  /// Called between frames.
  virtual void throw_if_cancelled() const = 0;
};

}  // namespace changedet::training
