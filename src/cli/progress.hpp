// A progress bar on standard error, drawn only when that is a terminal.
#pragma once

#include <cstddef>
#include <string>

namespace changedet::cli {

class Progress {
 public:
  Progress(std::string label, std::size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();  ///< Wipes the bar.

  void step();
  void show_part(double share);  ///< Of the step in hand.

 private:
  void draw() const;

  std::string label_;
  std::size_t total_, done_ = 0;
  double part_ = 0;
  bool visible_;
};

}  // namespace changedet::cli
