#include "training/scoring/roc_plot.hpp"

#include <cmath>
#include <sstream>

#include "output/files.hpp"

namespace changedet::training {
namespace {

constexpr double kPlotLeft = 64, kPlotRight = 616, kPlotTop = 40, kPlotBottom = 380;
constexpr int kDecades = 5;

double plot_x(double fpr) {
  const double decades_down = std::min<double>(kDecades, -std::log10(fpr));
  return std::round(kPlotRight - (kPlotRight - kPlotLeft) * decades_down / kDecades);
}

double plot_y(double tpr) { return std::round(kPlotBottom - (kPlotBottom - kPlotTop) * tpr); }

void draw_label(std::ostream& svg, double x, double y, const char* anchor,
                const std::string& text) {
  svg << "<text x='" << x << "' y='" << y << "' text-anchor='" << anchor << "'>" << text
      << "</text>\n";
}

void draw_dot(std::ostream& svg, double x, double y) {
  svg << "<circle cx='" << x << "' cy='" << y << "' r='3.5'/>\n";
}

void draw_axes(std::ostream& svg) {
  for (int decade = 0; decade <= kDecades; ++decade) {
    const double fpr = std::pow(10, -decade), x = plot_x(fpr);
    svg << "<path stroke='#ddd' d='M" << x << ' ' << kPlotTop << 'V' << kPlotBottom << "'/>\n";
    draw_label(svg, x, kPlotBottom + 18, "middle",
               (decade == kDecades ? "&#8804; " : "") +
                   output::text_of(fpr, std::chars_format::fixed, decade));
  }
  for (int fifth = 0; fifth <= 5; ++fifth) {
    const double y = plot_y(fifth / 5.0);
    svg << "<path stroke='#ddd' d='M" << kPlotLeft << ' ' << y << 'H' << kPlotRight << "'/>\n";
    draw_label(svg, kPlotLeft - 8, y + 4, "end",
               output::text_of(fifth / 5.0, std::chars_format::fixed, 1));
  }
  draw_label(svg, (kPlotLeft + kPlotRight) / 2, kPlotBottom + 42, "middle",
             "false-positive rate, by voxel");
  svg << "<g transform='rotate(-90)'>";
  draw_label(svg, -(kPlotTop + kPlotBottom) / 2, 20, "middle", "true-positive rate");
  svg << "</g>\n";
}

void draw_curve(std::ostream& svg, const Roc& roc, std::size_t method) {
  constexpr const char* kColours[] = {"#666666", "#0072b2", "#009e73", "#d55e00"};
  svg << "<g fill='" << kColours[method] << "'>\n<polyline fill='none' stroke-width='2' stroke='"
      << kColours[method] << "' points='";
  for (const auto& [fpr, tpr] : rates_of(roc)) svg << plot_x(fpr) << ',' << plot_y(tpr) << ' ';
  svg << "'/>\n";
  for (const auto& [fpr, tpr] : rates_of(roc)) draw_dot(svg, plot_x(fpr), plot_y(tpr));
  const double legend_x = kPlotLeft + 90 + 110 * static_cast<double>(method);
  draw_dot(svg, legend_x, 20);
  draw_label(svg, legend_x + 9, 24, "start", kMethodNames[method]);
  svg << "</g>\n";
}

}  // namespace

std::string roc_svg(const std::array<Roc, kMethodNames.size()>& curves) {
  std::ostringstream svg;
  svg << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 640 436' width='640' height='436' "
         "font-family='sans-serif' font-size='13'>\n"
         "<rect width='100%' height='100%' fill='white'/>\n";
  draw_axes(svg);
  for (std::size_t method = 0; method < curves.size(); ++method) {
    draw_curve(svg, curves[method], method);
  }
  svg << "</svg>\n";
  return svg.str();
}

}  // namespace changedet::training
