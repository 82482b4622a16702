#include "training/scorer/examples.hpp"

#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "changedet/changedet.hpp"
#include "changedet/lidar/detector.hpp"
#include "io/file.hpp"
#include "io/folder.hpp"
#include "io/log.hpp"
#include "lidar/stored_map.hpp"
#include "model/lidar_model.hpp"
#include "store/snapshot.hpp"
#include "training/scoring/case.hpp"

namespace changedet::training {
namespace {

namespace fs = std::filesystem;

/// At each drive, since the scorer also judges a thing at its first glimpse. The one look at a
/// merged cloud weighs as much.
constexpr std::size_t kLooks = 12;

struct CaseTruth {
  SceneTruth scene;
  std::vector<Box> excused;
  bool is_revisit = false;

  /// Whether a report that covers no object is known to be false.
  bool rules_out(const Change& report) const {
    if (!is_revisit)
      return scene.route.size() == 1 || is_judged(report, scene);  // A cloud has one pose.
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

void write_map(const fs::path& folder, const fs::path& map_file) {
  const io::Log log(first_visit_of(folder));
  Mapper mapper(map_file);
  for (const io::FrameFile& file : log.scans()) mapper.add(log.read_scan(file).scan());
  mapper.finish();
}

struct DescribedSegment {
  Change report;
  std::size_t size = 0;
  Cues cues;

  bool is_within_gone() const { return cues[cue::within_gone] > 0; }
};

/// A scorer that only describes the segments, when it is given the truth. It needs that since the
/// scorer rates a thing within another on condition that the other has gone.
class CueRecorder {
 public:
  const SceneTruth* truth = nullptr;
  std::vector<DescribedSegment> described;

  CueRecorder(const VoxelModel& model, const ScoreParams& params)
      : model_(model), novelty_(params.novelty) {}

  std::vector<Candidate> operator()(const std::vector<Segment>& segments, const Visits& visits,
                                    const Parallel&) {
    if (truth == nullptr) return {};
    up_ = find_up(visits);
    for (const Segment& segment : segments) {
      if (segment.kind == ChangeKind::altered && !is_repainted(segment, visits, model_, novelty_))
        continue;
      if (!describe(segment, visits) || !has_gone(described.back().report)) continue;
      const std::optional<VacatedSpace> space = space_of(segment, up_, visits);
      if (!space) continue;
      const auto is_another = [&](const SurfelGroup& group) {
        return is_another_thing(group, visits, model_, novelty_);
      };
      for (const Segment& thing : things_within(*space, visits, is_another))
        describe(thing, visits);
    }
    return {};
  }

 private:
  bool has_gone(const Change& report) const {
    return report.kind == ChangeKind::disappeared &&
           std::any_of(truth->objects.begin(), truth->objects.end(),
                       [&](const TrueObject& object) { return covers(report, object); });
  }

  /// False if it has no evidence.
  bool describe(const Segment& segment, const Visits& visits) {
    const SurfelGroup evidence = evidence_in(segment, visits);
    if (evidence.empty()) return false;
    Change report;
    report.kind = segment.kind;
    report.box = Candidate::of(segment.kind, segment.surfels, 0).voxels.box(visits.voxel_size_m);
    Cues cues = own_cues_of(segment, evidence, visits);
    set_context_cues(segment, evidence, visits, model_, up_, cues);
    described.push_back({report, segment.surfels.size(), cues});
    return true;
  }

  const VoxelModel& model_;
  NoveltyParams novelty_;
  std::optional<Vec3f> up_;
};

/// The largest segment of each kind on an object is real. Others that touch it are neither real nor
/// false, but for what seems new where a thing has only gone, such as the floor that it hid.
void label_segments(std::vector<DescribedSegment> segments, const CaseTruth& truth,
                    std::vector<ScorerExample>& examples) {
  constexpr double kTouchingM = 0.2;
  std::stable_sort(segments.begin(), segments.end(),
                   [](const auto& a, const auto& b) { return a.size > b.size; });
  std::set<std::tuple<const TrueObject*, ChangeKind, bool>> found;
  for (const DescribedSegment& segment : segments) {
    const Change& report = segment.report;
    bool touches = false, is_largest = false;
    for (const TrueObject& object : truth.scene.objects) {
      if (report.kind == ChangeKind::appeared && object.kind == TrueKind::disappeared) continue;
      const bool is_on_it = covers(report, object);
      touches |= is_on_it || object.box.grown(kTouchingM).overlaps(report.box);
      if (is_on_it && object.box.overlaps(report.box))
        is_largest |= found.emplace(&object, report.kind, segment.is_within_gone()).second;
    }
    if (touches ? is_largest : truth.rules_out(report))
      examples.push_back({segment.cues, touches, is_of_cloud(segment.cues) ? float{kLooks} : 1});
  }
}

}  // namespace

std::vector<ScorerExample> scorer_examples(const fs::path& folder, const fs::path& map_file,
                                           const fs::path& model_file) {
  CaseTruth truth = read_truth(folder);
  if (!fs::exists(map_file)) write_map(folder, map_file);
  const LidarOptions options;
  const store::Snapshot snapshot(map_file);
  const lidar::StoredMap map(snapshot.blobs(),
                             lidar::read_header(snapshot.blobs()).value().voxel_size_m);
  const LidarModel model = LidarModel::load(model_file);
  LidarDetector<IcpLocalizer, GraphCutSegmenter, CueRecorder> detector(
      map, model, {options, map.voxel_size_m()});

  const io::Log after(io::find_entry(folder, {"after", "after.pcd"}).value_or(folder / "after"));
  const std::size_t scans = after.scans().size();
  std::vector<ScorerExample> examples;
  for (std::size_t i = 0; i < scans; ++i) {
    const bool is_look = (scans - 1 - i) % std::max<std::size_t>(scans / kLooks, 1) == 0;
    detector.scorer().truth = is_look ? &truth.scene : nullptr;
    const ScanResult result = detector.detect(after.read_scan(i).scan());
    truth.scene.route.push_back(result.map_from_sensor.translation);
    label_segments(std::exchange(detector.scorer().described, {}), truth, examples);
  }
  return examples;
}

}  // namespace changedet::training
