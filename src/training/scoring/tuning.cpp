#include "training/scoring/tuning.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <map>
#include <sstream>

#include "changedet/eval/coordinate_descent.hpp"
#include "io/file.hpp"
#include "io/text.hpp"
#include "output/files.hpp"

namespace changedet::training {
namespace {

double goal_score(const LidarScore& score, const TuningPlan& plan) {
  if (plan.goal == TuningGoal::risk) return score.voxels.risk_score(plan.alpha);
  const double voxels = score.voxels.f1().value_or(0);
  return (voxels + score.objects.f1().value_or(voxels)) / 2;
}

std::vector<Parameter> starting_parameters(const TuningPlan& plan) {
  const std::vector<OptionInfo> table = option_table();
  std::vector<Parameter> parameters;
  for (const std::string& key : plan.keys) {
    const OptionInfo& option =
        *std::find_if(table.begin(), table.end(), [&](auto& row) { return row.key == key; });
    parameters.push_back({io::to_number(plan.start.get(key)).value(), option.min, option.max,
                          option.type == OptionType::integer});
  }
  return parameters;
}

Options with_values(const TuningPlan& plan, const std::vector<double>& values) {
  Options options = plan.start;
  for (std::size_t i = 0; i < values.size(); ++i) {
    options.set(plan.keys[i], output::text_of(values[i]));
  }
  return options;
}

void check_tunable(const LidarScore& total) {
  if (total.frames.not_compared == total.frames.all) {
    io::fail("every scan was lost or unmapped, so there is nothing to tune on");
  }
  if (!total.voxels.tpr() && total.objects.all_real() == 0) {
    io::fail("the cases hold no change, so there is nothing to tune for");
  }
}

}  // namespace

std::vector<std::string> tunable_keys() {
  return {"novelty_threshold", "novelty_radius_m", "smoothness",
          "vote_share",        "seed_candidates",  "min_confidence"};
}

void TuningPlan::check() const {
  if (!(alpha > 0 && std::isfinite(alpha))) io::fail("--alpha must be positive");
  if (alpha != 1 && goal != TuningGoal::risk) io::fail("--alpha needs --goal risk");
  if (rounds < 1 || rounds > 10) io::fail("--rounds must be from 1 to 10");
  const std::vector<std::string> tunable = tunable_keys();
  for (const std::string& key : keys) {
    if (std::count(tunable.begin(), tunable.end(), key) > 0) continue;
    std::string choices;
    for (const std::string& choice : tunable)
      choices.append(choices.empty() ? "" : ", ").append(choice);
    io::fail("cannot tune " + io::in_quotes(key) + "; choose from " + choices);
  }
}

Tuning tune(const Cases& cases, const TuningPlan& plan,
            const std::function<void(const Trial&)>& on_trial) {
  std::vector<Parameter> parameters = starting_parameters(plan);
  const std::vector<double> first_values = values_of(parameters);
  std::map<std::vector<double>, Trial> trials;
  coordinate_descent(parameters, plan.rounds, [&](const std::vector<double>& values) {
    const Options options = with_values(plan, values);
    const LidarScore total = cases.total(options);
    check_tunable(total);
    const Trial& trial =
        trials[values] = {options, goal_score(total, plan), total.frames.not_compared};
    on_trial(trial);
    return trial.score;
  });
  return {trials.at(first_values), trials.at(values_of(parameters))};
}

std::string config_text(const Options& options, const std::vector<std::string>& tuned) {
  std::ostringstream toml;
  for (const OptionInfo& option : option_table()) {
    const std::string value = options.get(option.key);
    if (value == Options().get(option.key) &&
        std::count(tuned.begin(), tuned.end(), option.key) == 0) {
      continue;
    }
    toml << option.key << " = ";
    if (option.type == OptionType::path) {
      toml << std::filesystem::absolute(value);
    } else if (option.type == OptionType::choice) {
      toml << std::quoted(value);
    } else {
      toml << value;
    }
    toml << "  # " << option.help << '\n';
  }
  return toml.str();
}

}  // namespace changedet::training
