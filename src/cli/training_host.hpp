// Runs training and scoring at a terminal: with notes on each log, progress bars and Ctrl-C.
#pragma once

#include <optional>

#include "cli/interrupt.hpp"
#include "cli/output.hpp"
#include "cli/playback.hpp"
#include "cli/progress.hpp"
#include "training/host.hpp"

namespace changedet::cli {

class TerminalHost : public training::Host {
 public:
  /// It borrows `log_options`.
  explicit TerminalHost(const io::LogOptions& log_options) : log_options_(log_options) {}

  io::Log open_log(const std::filesystem::path& folder) const override {
    return cli::open_log(folder, log_options_);
  }

  Map make_map(const std::filesystem::path& source, const Options& options) override {
    if (!scratch_) scratch_.emplace();
    const std::filesystem::path file = *scratch_ / (std::to_string(maps_++) + ".cdmap");
    return cli::make_map({source}, file, options, WriteMode::create, log_options_);
  }

  void for_each(const std::string& stage, std::size_t count,
                const std::function<void(std::size_t)>& step) const override {
    Progress progress(stage, count);
    for (std::size_t i = 0; i < count; ++i, progress.step()) step(i);
  }

  void throw_if_cancelled() const override { throw_if_interrupted(); }

 private:
  const io::LogOptions& log_options_;
  std::optional<ScratchFolder> scratch_;
  std::size_t maps_ = 0;
};

}  // namespace changedet::cli
