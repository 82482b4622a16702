#include "training/model_training.hpp"

#include "io/file.hpp"
#include "model/lidar_training.hpp"
#include "sim/scenario.hpp"
#include "training/scan_features.hpp"

namespace changedet::training {
namespace {

constexpr std::size_t kTrainingSites = 16, kHeldOutSites = 4;
constexpr std::size_t kMostPairsOfAScan = 4000;

/// Draws from the scans of one drive in turn.
class DriveSampler {
 public:
  DriveSampler(const Options& options, std::size_t pairs, std::size_t scans, std::uint64_t seed)
      : extractor_(options.lidar),
        pairs_each_(std::clamp<std::size_t>(pairs / scans, 2, kMostPairsOfAScan)),
        random_(seed) {}

  void add(const Scan& scan, const std::vector<std::uint32_t>& labels, TrainingSet& set) {
    const ScanFeatures voxels = extractor_.extract(scan);
    set.add_scan(voxels.centres, voxels.features,
                 voxel_labels(labels, voxels.voxel_of_point, voxels.centres.size()), pairs_each_,
                 random_);
  }

 private:
  FeatureExtractor extractor_;
  std::size_t pairs_each_;
  Random random_;
};

/// The last fifth of each log goes to `tail`, which may be `head`.
void sample_logs(const std::vector<std::filesystem::path>& folders, std::size_t pairs,
                 const Options& options, const Host& host, TrainingSet& head, TrainingSet& tail) {
  for (const std::filesystem::path& folder : folders) {
    const io::Log log = host.open_log(folder);
    const std::size_t scans = log.scans().size();
    if (scans == 0) io::fail(folder, "the log has no lidar scans");
    DriveSampler sampler(options, pairs / folders.size(), scans, head.pairs.size());
    host.for_each("describing", scans, [&](std::size_t i) {
      const io::ScanFrame frame = log.read_scan(i);
      sampler.add(frame.scan(), log.read_labels(frame), i > 0 && i >= scans * 4 / 5 ? tail : head);
    });
  }
}

/// A short street crowded with things. Sensor, ground and wind vary from site to site.
sim::Drive simulated_site(std::uint64_t site) {
  const std::array lidars{sim::Lidar::beams16(), sim::Lidar::beams32(), sim::Lidar::beams64(),
                          sim::Lidar::rosette()};
  Random random(site);
  sim::ScenarioOptions options;
  options.seed = 7000 + site;  // Apart from the sites of the demo and the tests.
  options.length_m = 24;
  options.spacing_m = 3;
  options.farthest_m = 14;
  options.appeared = options.disappeared = options.replaced = 0;
  options.stayed = 28;
  options.before.lidar = lidars[site % lidars.size()];
  options.before.lidar.range_noise_m = random.uniform(0.01, 0.035);
  options.before.weather.wind_m = random.uniform(0, 0.08);
  return sim::make_scenario(options).before;
}

void sample_sites(std::uint64_t first, std::size_t sites, std::size_t pairs, const Options& options,
                  const Host& host, TrainingSet& set) {
  host.for_each("simulating", sites, [&](std::size_t i) {
    const std::uint64_t site = first + i;
    const sim::Drive drive = simulated_site(site);
    DriveSampler sampler(options, pairs / sites, drive.size(), site);
    for (std::size_t frame = 0; frame < drive.size(); ++frame) {
      const sim::Sweep sweep = drive.sweep(frame);
      std::vector<std::uint32_t> labels;
      labels.reserve(sweep.points.size());
      for (const sim::Return& point : sweep.points) {
        labels.push_back(point.thing << 16 | static_cast<std::uint32_t>(point.kind));
      }
      sampler.add(sweep.scan(true), labels, set);
    }
  });
}

struct TrainingData {
  TrainingSet training, held_out;
};

TrainingData gather_voxels(const TrainingPlan& plan, const Host& host) {
  const auto& [logs, held_out, all_pairs, compare, options, simulated] = plan;
  const std::size_t pairs = simulated && !logs.empty() ? all_pairs / 2 : all_pairs;
  TrainingData data;
  sample_logs(held_out, pairs / 4, options, host, data.held_out, data.held_out);
  if (simulated) {
    sample_sites(0, kTrainingSites, pairs, options, host, data.training);
    if (held_out.empty())
      sample_sites(kTrainingSites, kHeldOutSites, pairs / 4, options, host, data.held_out);
  }
  sample_logs(logs, pairs, options, host, data.training,
              held_out.empty() ? data.held_out : data.training);
  return data;
}

}  // namespace

TrainingResult train_model(const TrainingPlan& plan, const Host& host) {
  const std::string& current_file = plan.options.lidar.model;
  const LidarModel current = LidarModel::load_or_built_in(current_file);
  const auto [training, held_out] = gather_voxels(plan, host);
  const auto [model, c, gamma] = train_lidar_model(training);
  TrainingResult result{model.encode(), c, gamma, training.pairs.size(), held_out.pairs.size()};
  if (held_out.pairs.empty()) return result;
  result.accuracies = {
      {"this model", pair_accuracy(model, held_out)},
      {current_file.empty() ? "built-in model" : current_file, pair_accuracy(current, held_out)}};
  if (!plan.compare_differences) return result;
  for (const auto& [function, accuracy] : compare_differences(training, held_out)) {
    result.accuracies.emplace_back(function, accuracy);
  }
  return result;
}

}  // namespace changedet::training
