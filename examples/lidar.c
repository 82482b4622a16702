/* Maps a street from one lidar drive, and finds what changed on a second, in C99.
 * Usage: example_c changedet-demo/lidar */
#include <changedet.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_POINTS = 300000 };
static float points[MAX_POINTS][4]; /* x, y, z, intensity */
static double pose[16] = {[15] = 1};

static void check(changedet_status status) {
  if (status == CHANGEDET_OK) return;
  fprintf(stderr, "%s\n", changedet_last_error());
  exit(2);
}

/* On a robot, this would come from the lidar's driver and the localiser. Returns 0 at the end. */
static int read_scan(const char* logs, const char* drive, int index, changedet_scan* scan) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s/scans/%06d.bin", logs, drive, index);
  FILE* file = fopen(path, "rb");
  if (!file) return 0;
  const size_t count = fread(points, sizeof points[0], MAX_POINTS, file);
  fclose(file);

  snprintf(path, sizeof path, "%s/%s/poses.txt", logs, drive);
  file = fopen(path, "r");
  if (!file) return 0;
  int numbers = 0;
  while (numbers < 12 * (index + 1) && fscanf(file, "%lf", &pose[numbers % 12]) == 1) ++numbers;
  fclose(file);

  *scan = (changedet_scan){.points = changedet_points_xyz(points, count, sizeof points[0]),
                           .world_from_sensor = pose,
                           .struct_size = sizeof *scan};
  scan->points.intensity_type = CHANGEDET_SCALAR_FLOAT32;
  scan->points.intensity_offset = 3 * sizeof(float);
  return numbers == 12 * (index + 1);
}

int main(int argc, char** argv) {
  const char* logs = argc > 1 ? argv[1] : "changedet-demo/lidar";
  changedet_scan scan;

  changedet_mapper* mapper;
  check(changedet_mapper_create("example-c.cdmap", NULL, CHANGEDET_OVERWRITE, &mapper));
  for (int i = 0; read_scan(logs, "before", i, &scan); ++i) {
    check(changedet_mapper_add_scan(mapper, &scan));
  }
  check(changedet_mapper_finish(mapper));
  changedet_mapper_free(mapper);

  changedet_map* map;
  changedet_detector* detector;
  check(changedet_map_open("example-c.cdmap", &map));
  check(changedet_detector_create(map, NULL, &detector));
  for (int i = 0; read_scan(logs, "after", i, &scan); ++i) {
    const changedet_result* result;
    check(changedet_detector_detect_scan(detector, &scan, &result));
    if (result->status != CHANGEDET_FRAME_OK) fprintf(stderr, "scan %d was not compared\n", i);
  }

  const changedet_change* changes;
  size_t count;
  check(changedet_detector_changes(detector, &changes, &count));
  for (size_t i = 0; i < count; ++i) {
    const double *min = changes[i].box.min, *max = changes[i].box.max;
    printf("%llu %s from %.3f %.3f %.3f to %.3f %.3f %.3f\n", (unsigned long long)changes[i].id,
           changedet_kind_name(changes[i].kind), min[0], min[1], min[2], max[0], max[1], max[2]);
  }
  changedet_detector_free(detector);
  changedet_map_free(map);
  return count > 0 ? 0 : 1;
}
