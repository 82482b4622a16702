#include "training/scoring/figures.hpp"

#include <algorithm>

#include "output/files.hpp"

namespace changedet::training {
namespace {

std::size_t count_changed(const std::vector<RankedQuery>& queries) {
  return std::count_if(queries.begin(), queries.end(),
                       [](auto& query) { return query.has_change; });
}

}  // namespace

Figure not_compared_figure(const FrameCount& frames) {
  return {"not_compared",
          frames.all > 0 ? std::optional<double>(frames.not_compared) : std::nullopt, 0};
}

std::vector<Figure> lidar_figures(const LidarScore& score) {
  const auto& [voxels, objects, cases, frames] = score;
  std::vector<Figure> figures{{"tpr", voxels.tpr()}, {"fpr", voxels.fpr(), 5}, {"f1", voxels.f1()}};
  for (std::size_t kind = 0; kind < kTrueKindNames.size(); ++kind) {
    figures.push_back({kTrueKindNames[kind], share(objects.found[kind], objects.real[kind])});
  }
  figures.push_back({"objects", objects.all_real(), 0});
  figures.push_back({"false_per_case", share(objects.false_objects, cases), 2});
  figures.push_back({"pieces_per_object", share(objects.pieces, objects.all_found()), 2});
  figures.push_back(not_compared_figure(frames));
  return figures;
}

// Among fewer images a change ranks higher, and the ratio would flatter.
bool can_rank(const CameraScore& score) {
  const std::size_t changed = count_changed(score.queries);
  return changed > 0 && score.queries.size() - changed >= kDistractors;
}

/// The paper's shares are of the 200,000 features in a full collection.
std::vector<Figure> camera_figures(const CameraScore& score) {
  const auto& [queries, frames] = score;
  constexpr std::array<std::size_t, 7> kRanks{20, 200, 500, 1000, 2000, 5000, 10'000};
  constexpr std::array kNames{"top20", "0.1%", "0.25%", "0.5%", "1%", "2.5%", "5%"};
  const std::size_t changed = count_changed(queries);
  std::vector<Figure> figures{{"changed", changed, 0}, {"unchanged", queries.size() - changed, 0}};
  const bool ranked = can_rank(score);
  const std::vector<double> ratios = success_ratios(queries, kRanks);
  for (std::size_t i = 0; i < kRanks.size(); ++i) {
    figures.push_back({kNames[i], ranked ? std::optional(ratios[i]) : std::nullopt});
  }
  figures.push_back(not_compared_figure(frames));
  return figures;
}

std::vector<FigureRow> reliability_rows(const ObjectScore& score) {
  std::vector<FigureRow> rows;
  for (std::size_t bin = 0; bin < score.reliability.size(); ++bin) {
    const auto& [reports, real, confidence_sum] = score.reliability[bin];
    const float from = bin > 0 ? kConfidenceEdges[bin - 1] : 0;
    const float to = bin < kConfidenceEdges.size() ? kConfidenceEdges[bin] : 1;
    const auto mean = reports > 0 ? std::optional(confidence_sum / reports) : std::nullopt;
    rows.push_back(
        {output::text_of(from, std::chars_format::fixed, 2) + '-' +
             output::text_of(to, std::chars_format::fixed, 2),
         {{"reports", reports, 0}, {"mean_confidence", mean}, {"real", share(real, reports)}}});
  }
  return rows;
}

}  // namespace changedet::training
