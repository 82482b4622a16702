#include "cli/progress.hpp"

#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <utility>

namespace changedet::cli {

constexpr const char* kWipeLine = "\r\033[K";

Progress::Progress(std::string label, std::size_t total)
    : label_(std::move(label)), total_(total), visible_(total > 0 && isatty(STDERR_FILENO) != 0) {
  draw();
}

Progress::~Progress() {
  if (visible_) std::cerr << kWipeLine;
}

void Progress::step() {
  done_ = std::min(done_ + 1, total_);
  show_part(0);
}

void Progress::show_part(double share) {
  part_ = share;
  draw();
}

void Progress::draw() const {
  if (!visible_) return;
  constexpr std::size_t kWidth = 30;
  const double share = (static_cast<double>(done_) + part_) / static_cast<double>(total_);
  std::string bar(static_cast<std::size_t>(kWidth * share), '#');
  bar.resize(kWidth, '-');
  std::cerr << kWipeLine + label_ + " [" + bar + "] " + std::to_string(done_) + '/' +
                   std::to_string(total_);
}

}  // namespace changedet::cli
