#include "cli/command.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <charconv>
#include <iostream>
#include <type_traits>

#include "changedet/changedet.hpp"
#include "cli/config.hpp"
#include "cli/playback.hpp"
#include "cli/terminal.hpp"
#include "io/log.hpp"

namespace changedet::cli {
namespace {

constexpr int kBadInput = 2, kFailed = 1, kNothingCompared = 3;

template <class T>
constexpr bool kIsList = false;
template <class T>
constexpr bool kIsList<std::vector<T>> = true;

template <class T>
constexpr bool kIsOptional = false;
template <class T>
constexpr bool kIsOptional<std::optional<T>> = true;

// Every value arrives as text, so that CLI11's templates are instantiated once.
template <class T>
void convert(const std::string& name, const std::string& text, T& value) {
  if constexpr (kIsList<T>) {
    convert(name, text, value.emplace_back());
  } else if constexpr (kIsOptional<T>) {
    convert(name, text, value.emplace());
  } else if constexpr (std::is_arithmetic_v<T>) {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error == std::errc() && stop == end) return;
    throw Error(ErrorCode::invalid_argument,
                name + ": '" + text + "' is not a valid " +
                    (std::is_integral_v<T> ? "whole number" : "number"));
  } else {
    value = text;
  }
}

std::string with_default(const std::string& help, const std::string& value) {
  return value.empty() ? help : help + " [" + value + "]";
}

CLI::Option* add_text_option(CLI::App& app, const std::string& name, const std::string& help,
                             const std::function<void(const std::string&)>& take) {
  const auto take_each = [take](const CLI::results_t& texts) {
    std::for_each(texts.begin(), texts.end(), take);
    return true;
  };
  return app.add_option(name, CLI::callback_t(take_each), help);
}

template <class T>
CLI::Option* add_target(CLI::App& app, const std::string& name, T* value, const std::string& help) {
  CLI::Option* option =
      app.add_option(name, CLI::callback_t([name, value](const CLI::results_t& texts) {
                       if constexpr (kIsList<T>) value->clear();
                       for (const std::string& text : texts) convert(name, text, *value);
                       return true;
                     }),
                     help);
  if constexpr (kIsList<T>) option->expected(1, -1)->allow_extra_args();
  if constexpr (std::is_arithmetic_v<T>) {
    option->type_name("N")->description(with_default(help, CLI::detail::to_string(*value)));
  }
  if constexpr (kIsOptional<T>) option->type_name("N");
  if constexpr (std::is_same_v<T, Path>) option->type_name(option->nonpositional() ? "PATH" : "");
  return option;
}

int report_failure(const std::string& message, int status) {
  say("error: " + message);
  return status;
}

}  // namespace

Command Command::subcommand(const std::string& name, const std::string& help) {
  const auto found = app_->get_subcommands([&](CLI::App* app) { return app->get_name() == name; });
  CLI::App* app = found.empty() ? app_->add_subcommand(name) : found.front();
  if (!help.empty()) app->description(help);
  return {app, kept_};
}

void Command::required(const std::string& name, Target value, const std::string& help) {
  std::visit(
      [&](auto* target) { add_target(*app_, name, target, help)->required()->description(help); },
      value);
}

void Command::option(const std::string& name, Target value, const std::string& help) {
  std::visit([&](auto* target) { add_target(*app_, name, target, help); }, value);
}

void Command::flag(const std::string& name, bool* value, const std::string& help) {
  app_->add_flag_callback(
      name, [value] { *value = true; }, help);
}

void Command::choice(const std::string& name, const std::vector<std::string>& choices, int initial,
                     const std::string& help, std::function<void(int)> assign) {
  const auto take = [=, assign = std::move(assign)](const std::string& text) {
    const auto found = std::find(choices.begin(), choices.end(), text);
    if (found == choices.end()) {
      throw Error(ErrorCode::invalid_argument,
                  name + ": '" + text + "' is not one of " + join(choices, ", "));
    }
    assign(static_cast<int>(found - choices.begin()));
  };
  add_text_option(*app_, name, with_default(help, choices.at(initial)), take)
      ->type_name(join(choices, "|"));
}

// CLI11 calls back in the order of declaration, so the file is read before any flag is applied.
void Command::settings(Options* options) {
  const char* group = "Settings";
  add_text_option(*app_, "--config", "A TOML file of the settings below; flags win over it",
                  [options](const std::string& file) { read_config(file, *options); })
      ->type_name("PATH")
      ->group(group);
  for (const OptionInfo& info : option_table()) {
    add_text_option(*app_, flag_of(info), with_default(info.help, options->get(info.key)),
                    [options, key = info.key](const std::string& text) { options->set(key, text); })
        ->type_name(values_of(info))

        ->group(group);
  }
}

void Command::log_options(io::LogOptions* options) {
  declare_log_options(*this, options);
  app_->add_flag_callback(
      "--no-colour", [options] { options->colour = false; }, "Do not read image_2/");
}

double Command::number(const std::string& name, const std::string& text) {
  double value = 0;
  convert(name, text, value);
  return value;
}

void Command::run(std::function<void()> action) {
  app_->callback([app = app_, action = std::move(action)] {
    if (app->get_subcommands().empty()) action();
  });
}

int Command::execute(int argc, char** argv, void (*declare)(Command root)) {
  std::vector<std::shared_ptr<void>> kept;
  CLI::App app("Finds what has changed along a robot's route, from lidar or a camera.",
               "changedet");
  try {
    app.set_version_flag("--version", std::string("changedet ") + version());
    app.require_subcommand(0, 1);
    app.get_formatter()->column_width(36);
    Command root(&app, &kept);
    declare(root);
    root.run([] { throw CLI::RequiredError("A command"); });
    app.parse(argc, argv);
    return std::cout.flush() ? 0 : report_failure("cannot write to standard output", kFailed);
  } catch (const NothingCompared& error) {
    return report_failure(error.what(), kNothingCompared);
  } catch (const CLI::Success& help_or_version) {
    return app.exit(help_or_version);
  } catch (const CLI::ParseError& error) {
    return report_failure(error.what() + std::string(" (see --help)"), kBadInput);
  } catch (const Error& error) {
    const bool machine = error.code() == ErrorCode::io || error.code() == ErrorCode::busy;
    return report_failure(error.what(), machine ? kFailed : kBadInput);
  } catch (const std::bad_alloc&) {
    return report_failure("out of memory; a large cloud can be thinned, or compared in parts",
                          kFailed);
  } catch (const std::exception& error) {
    return report_failure(error.what(), kFailed);
  }
}

}  // namespace changedet::cli
