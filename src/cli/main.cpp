// The `changedet` command. Each subcommand is declared in a file of its own.
#include "cli/command.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace changedet::cli {

void add_demo(Command root);
void add_simulate(Command root);
void add_map(Command root);
void add_detect(Command root);
void add_info(Command root);
void add_edits(Command root);
void add_merge(Command root);
void add_novelty(Command root);
void add_train(Command root);
void add_eval(Command root);
void add_tune(Command root);
void add_train_proposals(Command root);
void add_train_cells(Command root);

void add_commands(Command root) {
  add_demo(root);
  add_map(root);
  add_detect(root);
  add_info(root);
  add_edits(root);
  add_merge(root);
  add_simulate(root);
  add_novelty(root);
  add_train(root);
  add_eval(root);
  add_tune(root);
  add_train_proposals(root);
#if CHANGEDET_WITH_OPENCV
  add_train_cells(root);
#endif
}

/// By default, glibc returns each frame's buffers to the system, and the next faults them in again.
void keep_freed_memory() {
#ifdef __GLIBC__
  constexpr int kLargestKeptBytes = 32 << 20;  // The most that it allows.
  mallopt(M_MMAP_THRESHOLD, kLargestKeptBytes);
  mallopt(M_TRIM_THRESHOLD, 2 * kLargestKeptBytes);
#endif
}

}  // namespace changedet::cli

int main(int argc, char** argv) {
  changedet::cli::keep_freed_memory();
  return changedet::cli::Command::execute(argc, argv, changedet::cli::add_commands);
}
