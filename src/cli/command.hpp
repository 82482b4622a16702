// Declares a subcommand without including CLI11, which is slow to compile.
//
//   void add_greet(Command parent) {
//     Command command = parent.subcommand("greet", "Say hello");
//     auto& name = command.state<std::string>();
//     command.required("NAME", &name, "Whom to greet");
//     command.run([&name] { std::cout << "hello " << name << '\n'; });
//   }
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "changedet/options.hpp"

namespace CLI {
class App;
}

namespace changedet::io {
struct LogOptions;
}

namespace changedet::cli {

using Path = std::filesystem::path;

/// Ends the command with status 3: its result is written, and says nothing about the site.
struct NothingCompared : std::runtime_error {
  NothingCompared() : std::runtime_error("no frame was compared with the map") {}
};

class Command {
 public:
  using Target =
      std::variant<std::string*, Path*, int*, std::int64_t*, std::uint64_t*, double*,
                   std::optional<std::int64_t>*, std::vector<std::string>*, std::vector<Path>*,
                   std::vector<std::uint64_t>*, std::vector<double>*>;

  /// Makes it, or finds the one that another file made.
  Command subcommand(const std::string& name, const std::string& help);

  /// A default-constructed `T` that lives until the program ends.
  template <class T>
  T& state() {
    auto value = std::make_shared<T>();
    kept_->push_back(value);
    return *value;
  }

  /// `name` is "LOG" for a positional argument, or "-o,--output".
  void required(const std::string& name, Target value, const std::string& help);
  void option(const std::string& name, Target value, const std::string& help);
  void flag(const std::string& name, bool* value, const std::string& help);

  /// `choices` name the enum's values in order.
  template <class Enum>
  void choice(const std::string& name, Enum* value, const std::vector<std::string>& choices,
              const std::string& help) {
    choice(name, choices, static_cast<int>(*value), help,
           [value](int index) { *value = static_cast<Enum>(index); });
  }

  /// Adds `--config FILE` and a flag for each row of `option_table()`. Flags win over the file.
  void settings(Options* options);

  /// Adds the flags that say how to read a log.
  void log_options(io::LogOptions* options);

  /// Throw `Error` to fail: its message is printed and its code gives the exit status. The action
  /// is left out when a subcommand of this command is chosen.
  void run(std::function<void()> action);

  /// Reads a number as the value of the argument `name` would be read.
  static double number(const std::string& name, const std::string& text);

  /// Parses the command line for the commands that `declare` adds, and gives the exit status.
  static int execute(int argc, char** argv, void (*declare)(Command root));

 private:
  Command(CLI::App* app, std::vector<std::shared_ptr<void>>* kept) : app_(app), kept_(kept) {}
  void choice(const std::string& name, const std::vector<std::string>& choices, int initial,
              const std::string& help, std::function<void(int)> assign);

  CLI::App* app_;
  std::vector<std::shared_ptr<void>>* kept_;
};

}  // namespace changedet::cli
