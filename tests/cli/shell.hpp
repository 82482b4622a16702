// Runs the built command in a scratch folder. In a cross build, CTest names the emulator for it.
#pragma once

#include <sys/wait.h>

#include <algorithm>
#include <string>

#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/temp_dir.hpp"

namespace changedet::test {

struct Outcome {
  int status = 0;
  std::string out, err;
};

inline bool has(const std::string& text, const std::string& part) {
  return text.find(part) != text.npos;
}

struct Shell {
  TempDir folder;

  Outcome run(const std::string& arguments) const {
    const std::string line = "cd '" + folder.path().string() +
                             "' && $CHANGEDET_EMULATOR '" CHANGEDET_COMMAND "' " + arguments +
                             " >.out 2>.err";
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, load(folder / ".out"),
            load(folder / ".err")};
  }

  /// Gives standard output.
  std::string succeed(const std::string& arguments) const {
    const Outcome outcome = run(arguments);
    INFO(arguments << '\n' << outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
  }

  /// Status 2, one line that has `cause`, and nothing left behind.
  void check_refusal(const std::string& arguments, const std::string& cause) const {
    const auto before = file_count();
    const Outcome outcome = run(arguments);
    INFO(arguments << '\n' << outcome.err);
    CHECK(outcome.status == 2);
    CHECK(std::count(outcome.err.begin(), outcome.err.end(), '\n') == 1);
    CHECK(has(outcome.err, cause));
    CHECK(file_count() == before);
  }

 private:
  std::ptrdiff_t file_count() const {
    save(folder / ".out", "");
    save(folder / ".err", "");
    return std::distance(std::filesystem::recursive_directory_iterator(folder.path()), {});
  }
};

}  // namespace changedet::test
