// Refits the weights of the lidar's confidence, in changedet/score/confidence.hpp.
//
//   changedet_fit_confidence CASE...
//
// A case has before/ and after/, and truth/objects.json as for `changedet eval`. A revisit has a
// truth.json instead, with `objects`, the `real` changes, and `excused` boxes where things moved.
#include <Eigen/Cholesky>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "changedet/lidar/detector.hpp"
#include "changedet/lidar/mapper.hpp"
#include "io/file.hpp"
#include "io/folder.hpp"
#include "io/log.hpp"
#include "model/lidar_model.hpp"
#include "training/scoring/case.hpp"

namespace changedet::training {
namespace {

namespace fs = std::filesystem;

struct CaseTruth {
  SceneTruth scene;
  std::vector<Box> excused;
  bool is_revisit = false;

  /// Whether a report that covers no object is known to be false.
  bool rules_out(const Change& report) const {
    if (!is_revisit) return is_judged(report, scene);
    // A walker's trail is narrow, and both its ends lie by movers.
    constexpr double kMarginM = 1.5, kWidestTrailM = 7;
    const auto by_mover = [&](double x, double y) {
      return std::any_of(excused.begin(), excused.end(), [&](const Box& box) {
        return box.grown(kMarginM).contains({x, y, report.box.centre().z});
      });
    };
    const Vec3d low = report.box.min, high = report.box.max;
    const bool ends_by_movers = (by_mover(low.x, low.y) && by_mover(high.x, high.y)) ||
                                (by_mover(low.x, high.y) && by_mover(high.x, low.y));
    return !ends_by_movers || std::min(high.x - low.x, high.y - low.y) >= kWidestTrailM;
  }
};

CaseTruth parse_revisit(std::string_view text) try {
  nlohmann::json root = nlohmann::json::parse(text);
  for (const nlohmann::json& thing : root.at("real")) root.at("objects").push_back(thing);
  CaseTruth truth{parse_true_objects(root.dump()), {}, true};
  for (const auto& b : root.at("excused").get<std::vector<std::array<double, 6>>>()) {
    truth.excused.push_back({{b[0], b[1], b[2]}, {b[3], b[4], b[5]}});
  }
  return truth;
} catch (const nlohmann::json::exception& error) {
  io::fail(error.what());
}

CaseTruth read_truth(const fs::path& folder) {
  if (const auto file = io::find_entry(folder, {"truth.json"})) {
    return io::parse_file(*file, parse_revisit);
  }
  return {io::parse_file(folder / "truth/objects.json", parse_true_objects), {}};
}

/// The weights in use would hide what they rate low, and so never learn that it is real.
LidarParams lenient_params(const LidarOptions& options) {
  LidarParams params(options, options.voxel_size_m);
  params.score.weights[cue::bias] += 2;
  params.score.least_confidence = params.track.min_confidence = 0.05F;
  return params;
}

MemoryMap map_of(const fs::path& folder, const LidarOptions& options) {
  const io::Log log(first_visit_of(folder));
  MemoryMap map(options.voxel_size_m);
  LidarMapper mapper(map, {options, options.voxel_size_m});
  for (const io::FrameFile& file : log.scans()) {
    const io::ScanFrame frame = log.read_scan(file);
    if (frame.merged) {
      mapper.add_cloud(frame.cloud.view(), frame.world_from_sensor);
    } else {
      mapper.add(frame.scan());
    }
  }
  mapper.finish();
  return map;
}

struct LabelledReport {
  Cues cues;
  bool real;
};

/// The largest report on an object is real. Its further pieces are neither real nor false.
std::vector<LabelledReport> label_tracks(std::vector<const Track*> tracks, const CaseTruth& truth) {
  std::stable_sort(tracks.begin(), tracks.end(), [](const Track* a, const Track* b) {
    return norm(a->change.box.size()) > norm(b->change.box.size());
  });
  std::vector<LabelledReport> examples;
  std::vector<bool> found(truth.scene.objects.size());
  for (const Track* track : tracks) {
    bool on_object = false, is_largest = false;
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (!covers(track->change, truth.scene.objects[i])) continue;
      on_object = true;
      is_largest = is_largest || !found[i];
      found[i] = true;
    }
    if (track->latest.cues == Cues{}) continue;  // A change of colour is rated another way.
    if (on_object ? is_largest : truth.rules_out(track->change)) {
      examples.push_back({track->latest.cues, on_object});
    }
  }
  return examples;
}

std::vector<LabelledReport> examples_of(const fs::path& folder, const VoxelModel& model) {
  CaseTruth truth = read_truth(folder);
  const LidarOptions options;
  const MemoryMap map = map_of(folder, options);
  LidarDetector detector(map, model, lenient_params(options));
  const io::Log after(folder / "after");
  for (const io::FrameFile& file : after.scans()) {
    const ScanResult result = detector.detect(after.read_scan(file).scan());
    if (result.status != FrameStatus::ok) continue;
    truth.scene.route.push_back(result.map_from_sensor.translation);
  }
  std::vector<const Track*> tracks;
  detector.tracker().for_each_standing([&](const Track& track) { tracks.push_back(&track); });
  return label_tracks(std::move(tracks), truth);
}

/// Logistic regression by Newton's method. The ridge is 1 on standardised cues, and spares the
/// bias.
Cues fit_weights(const std::vector<LabelledReport>& examples) {
  constexpr int kSteps = 50;
  constexpr auto kCues = static_cast<Eigen::Index>(std::tuple_size_v<Cues>);
  Eigen::MatrixXd cues(examples.size(), kCues);
  Eigen::VectorXd real(cues.rows());
  for (Eigen::Index i = 0; i < cues.rows(); ++i) {
    for (Eigen::Index c = 0; c < kCues; ++c) cues(i, c) = examples[i].cues[c];
    real[i] = static_cast<double>(examples[i].real);
  }
  if (real.sum() == 0 || real.minCoeff() == 1)
    io::fail("the cases must give real and false reports");

  Eigen::RowVectorXd mean = cues.colwise().mean();
  mean[cue::bias] = 0;
  cues.rowwise() -= mean;
  // A ridge of the variance on a cue as it is equals one of 1 on the standardised cue.
  Eigen::VectorXd ridge = cues.array().square().colwise().mean().max(1e-6).transpose();
  ridge[cue::bias] = 0;
  Eigen::VectorXd weights = Eigen::VectorXd::Zero(kCues);
  for (int step = 0; step < kSteps; ++step) {
    const Eigen::VectorXd p = (1 + (-cues * weights).array().exp()).inverse();
    Eigen::MatrixXd curvature = cues.transpose() * (p - p.cwiseAbs2()).asDiagonal() * cues;
    curvature.diagonal() += ridge;
    weights -= curvature.ldlt().solve(cues.transpose() * (p - real) + ridge.cwiseProduct(weights));
  }
  weights[cue::bias] -= mean.dot(weights);
  Cues fitted{};
  for (Eigen::Index c = 0; c < kCues; ++c) fitted[c] = static_cast<float>(weights[c]);
  return fitted;
}

void print_weights(const Cues& weights) {
  std::printf("inline constexpr Cues kConfidenceWeights{");
  for (std::size_t i = 0; i < weights.size(); ++i) {
    std::printf("%s%.3fF", i == 0 ? "" : ", ", weights[i]);
  }
  std::printf("};\n");
}

void print_reliability(const std::vector<LabelledReport>& examples, const Cues& weights) {
  constexpr std::array kUpperEdges{0.05F, 0.2F, 0.5F, 0.7F, 0.85F, 0.95F, 1.0F};
  std::array<ConfidenceBin, kUpperEdges.size()> bins{};
  for (const LabelledReport& example : examples) {
    const float confidence = confidence_of(example.cues, weights);
    const auto edge = std::lower_bound(kUpperEdges.begin(), kUpperEdges.end(), confidence);
    bins.at(edge - kUpperEdges.begin()) += {1, example.real, confidence};
  }
  std::printf("\nOn the reports that were fitted:\nup to  reports  confidence  real\n");
  for (std::size_t i = 0; i < bins.size(); ++i) {
    if (bins[i].reports == 0) continue;
    const auto reports = static_cast<double>(bins[i].reports);
    std::printf("%5.2f  %7.0f  %10.2f  %4.2f\n", kUpperEdges[i], reports,
                bins[i].confidence_sum / reports, static_cast<double>(bins[i].real) / reports);
  }
}

void fit_confidence(const std::vector<fs::path>& cases) {
  const LidarModel model = LidarModel::built_in();
  std::vector<LabelledReport> all;
  for (const fs::path& folder : cases) {
    const auto examples = io::blaming(folder, [&] { return examples_of(folder, model); });
    const std::size_t real = std::count_if(examples.begin(), examples.end(),
                                           [](const LabelledReport& e) { return e.real; });
    std::fprintf(stderr, "%s: %zu real, %zu false\n", folder.c_str(), real, examples.size() - real);
    all.insert(all.end(), examples.begin(), examples.end());
  }
  const Cues weights = fit_weights(all);
  print_weights(weights);
  print_reliability(all, weights);
}

}  // namespace
}  // namespace changedet::training

int main(int argc, char** argv) try {
  if (argc < 2) changedet::io::fail("usage: changedet_fit_confidence CASE...");
  changedet::training::fit_confidence({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
