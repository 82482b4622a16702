// Turns Ctrl-C into an exception between frames, so that unfinished files are removed.
#pragma once

#include <csignal>
#include <stdexcept>

namespace changedet::cli {

inline volatile std::sig_atomic_t interrupted = 0;

/// While one lives, SIGINT and SIGTERM wait for `throw_if_interrupted`. A second one kills.
class InterruptGuard {
 public:
  InterruptGuard()
      : on_interrupt_(std::signal(SIGINT, note)), on_terminate_(std::signal(SIGTERM, note)) {}
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard() {
    std::signal(SIGINT, on_interrupt_);
    std::signal(SIGTERM, on_terminate_);
  }

 private:
  static void note(int signal) {
    interrupted = 1;
    std::signal(signal, SIG_DFL);
  }

  void (*on_interrupt_)(int);
  void (*on_terminate_)(int);
};

inline void throw_if_interrupted() {
  if (interrupted != 0) throw std::runtime_error("interrupted");
}

}  // namespace changedet::cli
