// The facade's checks on what callers hand it. Each throws `invalid_argument` with the cause.
#pragma once

#include "changedet/core/frames.hpp"
#include "changedet/core/polygon.hpp"

namespace changedet {

void check_argument(const Scan& scan);
void check_argument(const Photo& photo);
void check_argument(const Box& region);
void check_argument(const Polygon& polygon);
void check_time(const std::optional<double>& time_s);
void check_cloud(const PointView& points, const Pose& world_from_cloud);

}  // namespace changedet
