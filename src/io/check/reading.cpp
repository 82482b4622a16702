#include "io/check/reading.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "io/check/coordinates.hpp"
#include "io/check/sampled_log.hpp"
#include "io/file.hpp"
#include "io/statistics.hpp"
#include "io/text.hpp"

namespace changedet::io {
namespace {

// How many times better a reading must be to replace the usual one.
constexpr double kClearlyBetter = 3;

// The scans under the usual reading, where the robot moved.
struct UsualFit {
  SampledLog::Pairs pairs;
  double conflict = 0;
};

void require_scan_unit(const LogOptions& options, const SampledLog& log) {
  constexpr double kWidestSpreadM = 200;
  if (log.spread() < kWidestSpreadM || options.units != LengthUnit::automatic) return;
  fail("in metres its scans would be over " + in_short(2 * log.spread()) +
       " m wide; give their unit, as in --units mm, and --pose-units if the poses have another");
}

// A scan surrounds its sensor. Far from the origin that shows its frame, even if nothing moves.
std::optional<Reading> reading_by_position(const ReadingChoice& choice, SampledLog& log) {
  constexpr double kFarFromOriginM = 20;
  const PointFrame points = choice.usual.options.points;
  const double ratio = log.origin_distance_ratio(kFarFromOriginM);
  if ((points == PointFrame::world ? 1 / ratio : ratio) < kClearlyBetter) return std::nullopt;
  for (const Reading& alternative : choice.alternatives) {
    if (alternative.options.points != points) return alternative;
  }
  fail(points == PointFrame::world
           ? "its points lie around the origin, not their poses; use --points sensor"
           : "its points lie around their poses, not the origin; use --points world");
}

void require_poses_to_move(const LogOptions& options, SampledLog& log) {
  if (options.still || options.points == PointFrame::world) return;
  if (!log.poses_stand_still() || !log.scans_show_motion()) return;
  fail(
      "its poses stand still, but its scans show a sensor that moves; give the real poses with "
      "--pose-file, their unit with --pose-units, or --still if it did not move");
}

// In a corridor all scans look alike, and so agree in either frame. What tells the frames apart
// there is where the rays start. This is how many times better the other frame keeps the sensor's
// view, or 0 unless that or the points' distance from the sensor speaks for it, and neither
// against.
double gain_of_other_frame(PointFrame usual, SampledLog& log) {
  constexpr double kFarther = 0.8, kLosesView = 0.6;
  const bool world = usual == PointFrame::world;
  const double nearer = world ? 1 / log.origin_distance_ratio(0) : log.origin_distance_ratio(0);
  if (nearer < kFarther) return 0;
  const double gain = log.shared_view_of(world ? PointFrame::sensor : PointFrame::world) /
                      std::max(log.shared_view_of(usual), 1e-3);
  return gain > (nearer > 1 ? kLosesView : 1) ? gain : 0;
}

// A reading that is only less wrong does no better than to lay the scans on top of each other.
bool explains_motion(double conflict, const Reading& alternative, const UsualFit& usual,
                     SampledLog& log) {
  if (conflict < kAgrees && alternative.options.poses != PoseSource::inverse) return true;
  return conflict < log.conflict_without_motion(usual.pairs) / kClearlyBetter;
}

std::optional<Reading> reading_by_conflict(const ReadingChoice& choice, const UsualFit& usual,
                                           SampledLog& log) {
  constexpr double kKeepsView = 1.5;
  const PointFrame usual_points = choice.usual.options.points;
  std::optional<Reading> best;
  double least = kPlausible;
  for (const Reading& alternative : choice.alternatives) {
    const PointFrame points = alternative.options.points;
    const double gain = points == usual_points ? 1 : gain_of_other_frame(usual_points, log);
    if (gain <= (usual.conflict > kAgrees ? 0 : kKeepsView)) continue;
    const double found = log.conflict_of(usual.pairs, choice.place(alternative.options), points);
    if (found >= std::min(least, usual.conflict / (gain > kKeepsView ? 1 : kClearlyBetter)))
      continue;
    if (points == usual_points && !explains_motion(found, alternative, usual, log)) continue;
    best = alternative;
    least = found;
  }
  return best;
}

void require_pose_unit(const ReadingChoice& choice, const UsualFit& usual, SampledLog& log) {
  LogOptions options = choice.usual.options;
  if (options.pose_units != LengthUnit::automatic || usual.conflict < kPlausible) return;
  double least = std::min(usual.conflict / kClearlyBetter, kPlausible);
  std::string best;
  for (const auto& [unit, name] :
       {std::pair{LengthUnit::m, "m"}, {LengthUnit::cm, "cm"}, {LengthUnit::mm, "mm"}}) {
    options.pose_units = unit;
    SampledLog::Frames placed = choice.place(options);
    const SampledLog::Pairs pairs = log.choose_pairs(placed);
    const double found = log.conflict_of(pairs, placed, options.points);
    // A smaller unit also shrinks noise, so it must do better than no travel at all.
    for (FrameFile& frame : placed) {
      if (frame.pose) frame.pose->translation = {};
    }
    if (found >= std::min(least, log.conflict_of(pairs, placed, options.points) / kClearlyBetter))
      continue;
    best = name;
    least = found;
  }
  if (best.empty()) return;
  fail("its scans agree only if the poses have another unit; use --pose-units " + best);
}

void require_unrounded(const std::vector<Vec3d>& route, const UsualFit& usual) {
  const std::optional<Rounding> rounding = find_rounding(route);
  if (!rounding || (!rounding->certain && usual.conflict <= kAgrees)) return;
  fail("its positions are rounded to " + in_short(rounding->step_m) +
       " m, as 32-bit floats or too few digits leave UTM; save them with more precision, or from a "
       "local origin (--no-check takes them as they are)");
}

// On a straight road, a level sensor with w first is one that hangs upside down with w last.
void require_plain_quaternions(const ReadingChoice& choice, const SampledLog::Frames& frames,
                               const UsualFit& usual, SampledLog& log) {
  constexpr double kLevel = 0.9;
  const auto uprightness = [](const SampledLog::Frames& placed) {
    return median_of(placed, [](const FrameFile& f) { return f.pose ? f.pose->rotation[2].z : 0; });
  };
  if (usual.pairs.empty() || uprightness(frames) > -kLevel) return;
  for (const Reading& alternative : choice.alternatives) {
    const LogOptions& options = alternative.options;
    if (choice.usual.options.quaternion == options.quaternion ||
        options.points == PointFrame::world)
      continue;
    const SampledLog::Frames placed = choice.place(options);
    if (uprightness(placed) < kLevel) continue;
    if (log.conflict_of(usual.pairs, placed, options.points) > 2 * usual.conflict + kAgrees / 4)
      continue;
    fail(
        "its quaternions fit the scans both with w last, which has the sensor upside down, and "
        "with w first; choose with --quaternion xyzw or wxyz");
  }
}

}  // namespace

Reading choose_reading(const ReadingChoice& choice) {
  const LogOptions& options = choice.usual.options;
  const SampledLog::Frames frames = choice.place(options);
  SampledLog log(frames, options);
  require_scan_unit(options, log);
  if (const auto reading = reading_by_position(choice, log)) return *reading;
  require_poses_to_move(options, log);

  UsualFit usual{log.choose_pairs(frames)};
  usual.conflict = log.conflict_of(usual.pairs, frames, options.points);
  const std::optional<Reading> reading =
      usual.pairs.empty() ? std::nullopt : reading_by_conflict(choice, usual, log);
  require_unrounded(choice.written_route, reading ? UsualFit{} : usual);
  if (reading && reading->options.poses == PoseSource::inverse &&
      options.poses != PoseSource::inverse) {
    // A lidar that is mounted backwards on the body whose poses these are can look the same.
    fail(
        "its scans agree only with the inverse of their poses; use --poses inverse if those lead "
        "from the world to the sensor, or else give the lidar's own poses");
  }
  if (reading) return *reading;
  require_pose_unit(choice, usual, log);
  require_plain_quaternions(choice, frames, usual, log);
  return choice.usual;
}

}  // namespace changedet::io
