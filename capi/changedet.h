/* changedet's C interface: a mapper makes a map from one drive, and a detector compares later
 * drives to it. It runs from the everyday to the rare. docs/c.md walks through it.
 *
 * Errors   A call that can fail returns a status, and changedet_last_error() gives the cause.
 *          A call refused for its arguments leaves its handle usable.
 * Memory   Input is borrowed for the call. Output is borrowed from the handle, until the next call
 *          on that handle. Every free function accepts NULL, and handles can be freed in any order.
 *          An array that a successful call gives is never NULL, even if it is empty.
 * Structs  Start each struct that you fill from zero: a field that is left zero has its default.
 *          One with a `struct_size` can gain fields after that member. Set it to the struct's
 *          sizeof; 0 stands for a struct that ends there. changedet_result and changedet_info can
 *          gain fields too, and every other struct keeps its layout.
 * Threads  One thread at a time may use a handle, and it need not always be the same thread.
 *          Different handles are independent. A parameter that is const may be shared by threads.
 * Poses    Sixteen doubles: a rigid 4x4 matrix, row by row, in metres.
 */
#ifndef CHANGEDET_H
#define CHANGEDET_H

#include <stddef.h>
#include <stdint.h>

/* Of this header. changedet_version() gives the library's. */
#define CHANGEDET_VERSION_MAJOR 0
#define CHANGEDET_VERSION_MINOR 3
#define CHANGEDET_VERSION_PATCH 0
/* For `#if`: 1.2.3 is 10203. */
#define CHANGEDET_VERSION_NUMBER \
  (CHANGEDET_VERSION_MAJOR * 10000 + CHANGEDET_VERSION_MINOR * 100 + CHANGEDET_VERSION_PATCH)

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Every enum's values are pinned. Arguments and fields hold them as int32_t, so that a value that
 * is out of range can be refused. */
typedef enum changedet_status {
  CHANGEDET_OK = 0,
  CHANGEDET_INVALID_ARGUMENT = 1, /* NULL, or a bad pose, layout, option or id. */
  CHANGEDET_BAD_INPUT = 2,        /* A file that is missing, malformed or past a limit. */
  CHANGEDET_NOT_A_MAP = 3,
  CHANGEDET_DAMAGED_MAP = 4,
  CHANGEDET_NEWER_FORMAT = 5,
  CHANGEDET_ALREADY_EXISTS = 6,
  CHANGEDET_BUSY = 7,        /* Another writer is at work on the map. */
  CHANGEDET_MISMATCH = 8,    /* Maps, frames or results that do not belong together. */
  CHANGEDET_UNSUPPORTED = 9, /* Left out of this build, or newer than this library. */
  CHANGEDET_IO = 10,         /* The disk is full or read-only, or failed. */
  CHANGEDET_OUT_OF_MEMORY = 11,
  CHANGEDET_INTERNAL = 12
} changedet_status;

typedef struct changedet_options changedet_options;
typedef struct changedet_map changedet_map;
typedef struct changedet_mapper changedet_mapper;
typedef struct changedet_detector changedet_detector;
typedef struct changedet_recorder changedet_recorder;

/* Such as "1.2.3". */
const char* changedet_version(void);

/* Why this thread's last failed call failed. */
const char* changedet_last_error(void);

/* Frames. In each struct, a field that is left zero is absent. */

typedef enum changedet_scalar {
  CHANGEDET_SCALAR_NONE = 0,
  CHANGEDET_SCALAR_FLOAT32 = 1,
  CHANGEDET_SCALAR_UINT8 = 2,
  CHANGEDET_SCALAR_UINT16 = 3,
  CHANGEDET_SCALAR_UINT32 = 4,
  CHANGEDET_SCALAR_FLOAT64 = 5
} changedet_scalar;

/* Points in any layout, aligned or not, such as a PointCloud2's. */
typedef struct changedet_points {
  const void* data;
  size_t count;
  size_t stride;                        /* Bytes from one point to the next. */
  int32_t x_offset, y_offset, z_offset; /* Of float32 fields, in bytes. */
  int32_t intensity_type;               /* A changedet_scalar, on any scale. */
  int32_t intensity_offset;
  int32_t has_colour;
  int32_t colour_offset; /* Of the bytes blue, green, red, as PCL and ROS pack them. */
} changedet_points;

/* Views structs that begin with float x, y, z. */
changedet_points changedet_points_xyz(const void* data, size_t count, size_t stride);

/* 16-bit samples are in the machine's byte order. Alpha is ignored. */
typedef enum changedet_pixel_format {
  CHANGEDET_GREY8 = 0,
  CHANGEDET_RGB8 = 1,
  CHANGEDET_BGR8 = 2,
  CHANGEDET_RGBA8 = 3,
  CHANGEDET_BGRA8 = 4,
  CHANGEDET_GREY16 = 5,
  CHANGEDET_RGB16 = 6,
  CHANGEDET_BGR16 = 7,
  CHANGEDET_RGBA16 = 8,
  CHANGEDET_BGRA16 = 9
} changedet_pixel_format;

typedef struct changedet_image {
  const void* data;
  int32_t width, height;
  size_t stride;  /* Bytes from one row to the next. */
  int32_t format; /* A changedet_pixel_format. */
} changedet_image;

/* From a rectified pinhole camera that looks along its z, with x to the right and y down. */
typedef struct changedet_calibrated_image {
  changedet_image image;
  double fx, fy, cx, cy;
  const double* camera_from_sensor;
  size_t struct_size; /* The same throughout an array. */
} changedet_calibrated_image;

/* When a frame was taken. */
typedef struct changedet_timing {
  int32_t has_time;
  double time_s;           /* On any clock, such as Unix time. */
  int32_t point_time_type; /* A changedet_scalar, for a scan whose points each hold their time. */
  int32_t point_time_offset;
} changedet_timing;

/* A mapper skips a scan that has no points, and to a detector it is lost. */
typedef struct changedet_scan {
  changedet_points points; /* In the sensor's frame. */
  const double* world_from_sensor;
  const changedet_calibrated_image* images; /* To colour the points: any cameras and exposures. */
  size_t image_count;
  uint32_t lidar; /* Which of the robot's lidars took the scan. */
  int32_t merged; /* Nonzero for a merged cloud, whose pose says only where its frame lies. */
  changedet_timing timing;
  size_t struct_size;
} changedet_scan;

typedef struct changedet_photo {
  changedet_image image;
  const double* world_from_camera; /* If NULL, the place is recognised by sight. */
  changedet_timing timing;
  size_t struct_size;
} changedet_photo;

/* Results */

typedef enum changedet_sensor { CHANGEDET_LIDAR = 0, CHANGEDET_CAMERA = 1 } changedet_sensor;

typedef enum changedet_kind {
  CHANGEDET_APPEARED = 0,
  CHANGEDET_DISAPPEARED = 1,
  CHANGEDET_ALTERED = 2
} changedet_kind;

/* Nothing was compared in a frame that is lost or unmapped. */
typedef enum changedet_frame_status {
  CHANGEDET_FRAME_OK = 0,
  CHANGEDET_FRAME_LOST = 1,
  CHANGEDET_FRAME_UNMAPPED = 2
} changedet_frame_status;

typedef enum changedet_point_state {
  CHANGEDET_POINT_UNOBSERVED = 0,
  CHANGEDET_POINT_UNCHANGED = 1,
  CHANGEDET_POINT_APPEARED = 2,
  CHANGEDET_POINT_ALTERED = 3
} changedet_point_state;

typedef struct changedet_box {
  double min[3], max[3];
} changedet_box;

/* A lidar change's outline in the map's frame: one anticlockwise ring. A camera's is empty. */
typedef struct changedet_footprint {
  const double* xy; /* x and y for each of `count` corners. */
  size_t count;
} changedet_footprint;

typedef struct changedet_change {
  uint64_t id;       /* From 1; stable for the life of a detector. */
  int32_t kind;      /* A changedet_kind. */
  int32_t sensor;    /* A changedet_sensor. */
  changedet_box box; /* Lidar: metres in the map's frame. Camera: pixels of `frame`. */
  float confidence;  /* The probability that the change is real. */
  uint64_t frame;    /* The scan or photo that showed it best, counted from 0 by sensor. */
  int32_t routine;   /* Nonzero if things like it came and went on this spot in earlier patrols. */
  changedet_footprint footprint;
} changedet_change;

typedef struct changedet_sighting {
  uint64_t frame; /* Counted from 0 by sensor. */
  double time_s;  /* NaN if the frame had no time. */
} changedet_sighting;

/* A change over time. */
typedef struct changedet_track {
  changedet_change change;
  changedet_sighting first_seen, last_seen;
  const double* path; /* Of a passer: x, y and z for each of `path_count` centres. */
  size_t path_count;
} changedet_track;

typedef enum changedet_event_kind {
  CHANGEDET_BEGAN = 0,
  CHANGEDET_CONFIRMED = 1,
  CHANGEDET_ENDED = 2
} changedet_event_kind;

typedef enum changedet_end_reason {
  CHANGEDET_NOT_ENDED = 0,
  CHANGEDET_LEFT = 1,      /* It moved on, or its spot was seen as the map has it. */
  CHANGEDET_WITHDRAWN = 2, /* Later frames took back the evidence for it. */
  CHANGEDET_MERGED = 3     /* It is part of another change. */
} changedet_end_reason;

/* docs/live.md says what each promises. */
typedef struct changedet_event {
  int32_t kind;   /* A changedet_event_kind. */
  int32_t reason; /* A changedet_end_reason. */
  changedet_track track;
} changedet_event;

typedef struct changedet_label {
  uint16_t state;  /* A changedet_point_state. */
  uint16_t change; /* The change's id, modulo 65,536; 0 for none. */
} changedet_label;

typedef struct changedet_feature {
  float x, y, probability;
  float score; /* Lower ranks first, across images. */
} changedet_feature;

typedef struct changedet_stage_time {
  const char* stage;
  double milliseconds;
} changedet_stage_time;

/* How well a scan lies on the map, at the best pose that was tried. */
typedef struct changedet_fit {
  float inliers;  /* The share of the scan's sampled points that lie on the map. */
  float conflict; /* Of the structure in view of both, the share that the other sees through. */
  double information[36]; /* Of x, y, z and turns about them, in the sensor's frame; by rows. */
} changedet_fit;

/* One frame's answer. The other sensor's arrays are empty. */
typedef struct changedet_result {
  int32_t status;     /* A changedet_frame_status. */
  const char* reason; /* Why the status is not ok; otherwise empty. */
  double milliseconds;
  const changedet_change* changes; /* Those that this frame shows. */
  const changedet_track* tracks;   /* One for each of `changes`. */
  size_t change_count;
  const changedet_event* events; /* What this frame began, confirmed or ended. */
  size_t event_count;

  double map_from_sensor[16]; /* The scan's pose after alignment. */
  changedet_fit fit;
  double moved_m; /* How far an ok scan lies from its given pose, if over pose_error_m; else 0. */
  const changedet_label* labels; /* One for each point, in order. */
  size_t label_count;
  const changedet_stage_time* times;
  size_t time_count;

  int64_t place;   /* That the photo was compared with, or -1. */
  int32_t ignored; /* Nonzero if an ok photo was not compared, since its place is ignored. */
  const changedet_feature* features; /* Best first. */
  size_t feature_count;
  changedet_image mask; /* Grey, in the photo's size; nonzero is flagged. */

  void* owner; /* Private. */
} changedet_result;

/* A value's name, such as "appeared", or "unknown". The text is never freed. */
const char* changedet_status_name(int32_t status);
const char* changedet_sensor_name(int32_t sensor);
const char* changedet_kind_name(int32_t kind);
const char* changedet_frame_status_name(int32_t status);
const char* changedet_point_state_name(int32_t state);
const char* changedet_event_kind_name(int32_t kind);
const char* changedet_end_reason_name(int32_t reason);
const char* changedet_mark_name(int32_t mark);

/* Options, by the keys of docs/command.md. Wherever options are taken, NULL means the defaults. */

changedet_status changedet_options_create(changedet_options** options);
changedet_status changedet_options_set(changedet_options* options, const char* key,
                                       const char* value);
changedet_status changedet_options_get(changedet_options* options, const char* key,
                                       const char** value);
void changedet_options_free(changedet_options* options);

/* Mapping. The file changes only when changedet_mapper_finish succeeds. */

typedef enum changedet_write_mode {
  CHANGEDET_CREATE = 0,    /* Refuse a file that exists. */
  CHANGEDET_OVERWRITE = 1, /* Replace it, once the new map is whole. */
  CHANGEDET_EXTEND = 2     /* Add to it. */
} changedet_write_mode;

changedet_status changedet_mapper_create(const char* path, const changedet_options* options,
                                         int32_t write_mode, changedet_mapper** mapper);
changedet_status changedet_mapper_add_scan(changedet_mapper* mapper, const changedet_scan* scan);
changedet_status changedet_mapper_add_photo(changedet_mapper* mapper, const changedet_photo* photo);
/* A merged cloud with no sensor positions. A NULL pose means that it is in the world's frame. */
changedet_status changedet_mapper_add_cloud(changedet_mapper* mapper,
                                            const changedet_points* points,
                                            const double* world_from_cloud);
changedet_status changedet_mapper_finish(changedet_mapper* mapper);

typedef struct changedet_mapping_summary {
  uint64_t scans;
  uint64_t scans_left_out; /* They fitted the map so far nowhere. */
  double sharpness_m;      /* The typical distance of a scan's points from the map's surfaces. */
  const char* text;        /* The lines that the `map` command ends with. */
} changedet_mapping_summary;

/* After changedet_mapper_finish. */
changedet_status changedet_mapper_summary(changedet_mapper* mapper,
                                          changedet_mapping_summary* summary);
void changedet_mapper_free(changedet_mapper* mapper);

/* Detection */

changedet_status changedet_map_open(const char* path, changedet_map** map);
void changedet_map_free(changedet_map* map);

changedet_status changedet_detector_create(const changedet_map* map,
                                           const changedet_options* options,
                                           changedet_detector** detector);
changedet_status changedet_detector_detect_scan(changedet_detector* detector,
                                                const changedet_scan* scan,
                                                const changedet_result** result);
changedet_status changedet_detector_detect_photo(changedet_detector* detector,
                                                 const changedet_photo* photo,
                                                 const changedet_result** result);
/* Every change of this drive that still stands, by id. */
changedet_status changedet_detector_changes(changedet_detector* detector,
                                            const changedet_change** changes, size_t* count);
void changedet_detector_free(changedet_detector* detector);

/* A result that is kept stays valid, without a copy, until it has been released as often. Any
 * thread may do either. */
void changedet_result_keep(const changedet_result* result);
void changedet_result_release(const changedet_result* result);

/* The drive so far */

/* The same changes as changedet_detector_changes gives, with their sightings. */
changedet_status changedet_detector_tracks(changedet_detector* detector,
                                           const changedet_track** tracks, size_t* count);
/* What came and went, by id. */
changedet_status changedet_detector_passers(changedet_detector* detector,
                                            const changedet_track** passers, size_t* count);
/* Hands over the passers that have ended and forgets them, so that a long run stays small. */
changedet_status changedet_detector_drain_passers(changedet_detector* detector,
                                                  const changedet_track** passers, size_t* count);

/* Directions in which a lidar should have seen mapped surface, and had next to no returns. */
typedef struct changedet_blocked_sector {
  uint32_t lidar;
  double from_deg, to_deg; /* Anticlockwise about the sensor's z, from its x. */
} changedet_blocked_sector;

typedef struct changedet_coverage {
  double compared; /* The share, 0 to 1, of the map in the route's reach that was compared. */
  const changedet_blocked_sector* blocked;
  size_t blocked_count;
} changedet_coverage;

changedet_status changedet_detector_coverage(changedet_detector* detector,
                                             changedet_coverage* coverage);
/* Carries the drive's poses into the map's frame. `*pose` is NULL until a scan has been ok. */
changedet_status changedet_detector_map_from_drive(changedet_detector* detector,
                                                   const double** pose);

/* From patrol to patrol */

typedef enum changedet_mark {
  CHANGEDET_NEW = 0,
  CHANGEDET_STILL_THERE = 1,
  CHANGEDET_RESOLVED = 2, /* Compared and gone, or since accepted or ignored. */
  CHANGEDET_NOT_SEEN = 3  /* Its place was not compared. It stays open for the next patrol. */
} changedet_mark;

typedef struct changedet_marked {
  changedet_track track;
  int32_t mark;        /* A changedet_mark. */
  uint64_t earlier_id; /* 0 if new. */
  double since_s;      /* Its first sighting on any drive, or NaN. */
} changedet_marked;

/* What the next patrol needs, with what is routine, as bytes that can be saved. */
changedet_status changedet_detector_history(changedet_detector* detector, const void** data,
                                            size_t* size);
/* A detector that is made with these options follows that patrol: open changes keep their ids. */
changedet_status changedet_options_set_history(changedet_options* options, const void* data,
                                               size_t size);
/* The same, from the result folder that the patrol wrote. */
changedet_status changedet_options_read_history(changedet_options* options, const char* folder);
/* This drive's changes, and the earlier patrol's that are not among them, by id. */
changedet_status changedet_detector_marks(changedet_detector* detector,
                                          const changedet_marked** marks, size_t* count);

/* The living map. Each edit is one transaction, and holds for detectors that are made after it. */

/* A change with the evidence that folds it into the map it was found on. The bytes can be saved. */
typedef struct changedet_patch {
  const void* data;
  size_t size;
  int32_t either; /* Set it to 1 to accept the states before and after as normal, as for a door. */
  size_t struct_size; /* The same throughout an array. A call that gives a patch sets it to 0. */
} changedet_patch;

changedet_status changedet_detector_patch(changedet_detector* detector, uint64_t change_id,
                                          changedet_patch* patch);
/* The same, for a change in a result folder. */
changedet_status changedet_map_read_patch(changedet_map* map, const char* folder,
                                          uint64_t change_id, changedet_patch* patch);

/* The patches must agree in `either`. `edit_ids` has room for `count` ids, or is NULL. */
changedet_status changedet_map_accept(changedet_map* map, const changedet_patch* patches,
                                      size_t count, int64_t* edit_ids);
/* Reads the patches of changes in a result folder, and accepts them as they are. */
changedet_status changedet_map_accept_recorded(changedet_map* map, const char* folder,
                                               const uint64_t* change_ids, size_t count,
                                               int64_t* edit_ids);
/* Sets `covered` to 1 if the change has been accepted or ignored, and otherwise to 0. */
changedet_status changedet_map_covers(changedet_map* map, const changedet_patch* patch,
                                      int32_t* covered);
/* An edit for each feature of a GeoJSON file of polygons. `name` may be NULL. */
changedet_status changedet_map_ignore_geojson(changedet_map* map, const char* path,
                                              const char* name, const int64_t** edit_ids,
                                              size_t* count);
/* `name` and `edit_id` may be NULL. */
changedet_status changedet_map_ignore(changedet_map* map, const changedet_box* region,
                                      const char* name, int64_t* edit_id);
/* The same for a rectangle of a camera place's picture. Its z is not used. */
changedet_status changedet_map_ignore_in_picture(changedet_map* map, int64_t place,
                                                 const changedet_box* pixels, const char* name,
                                                 int64_t* edit_id);
changedet_status changedet_map_undo(changedet_map* map, int64_t edit_id);
changedet_status changedet_map_forget_visit(changedet_map* map, int64_t place, int32_t visit);

typedef enum changedet_merge_flag { CHANGEDET_MOVE_MAPS = 256 } changedet_merge_flag;

/* Joins maps, in the first one's frame. With `write_mode | CHANGEDET_MOVE_MAPS`, one that is in
 * another frame is moved to where it overlaps those before it. */
changedet_status changedet_map_merge(const char* const* sources, size_t count, const char* path,
                                     int32_t write_mode);

/* Looking into a map */

typedef struct changedet_accepted {
  int64_t edit_id;
  const char* time; /* ISO 8601, UTC. */
  changedet_change change;
  int32_t either; /* Nonzero if the state before it is normal too. */
} changedet_accepted;

typedef struct changedet_ignored {
  int64_t edit_id;
  const char* time;
  const char* name;
  changedet_box box;
  int64_t place; /* The camera place whose pixels the box is in, or -1. */
} changedet_ignored;

typedef struct changedet_info {
  const char* id;
  int32_t format;
  uint64_t bytes;
  double voxel_size_m; /* 0 if the map has no lidar part. */
  uint64_t tiles, views;
  changedet_box bounds;     /* The ground plan of the tiles: z is 0. */
  const char* camera_model; /* Empty if the map has no camera part. */
  uint64_t places, visits;
  const changedet_accepted* accepted;
  size_t accepted_count;
  const changedet_ignored* ignored;
  size_t ignored_count;
  const size_t* ignored_polygons; /* For each region, how many; its box then only bounds them. */
} changedet_info;

changedet_status changedet_map_info(changedet_map* map, const changedet_info** info);
/* The mapped lidar surface inside `region`: x, y and z for each of `count` voxels. */
changedet_status changedet_map_points(changedet_map* map, const changedet_box* region,
                                      const double** xyz, size_t* count);
/* What a camera place looked like, in BGR8; of width 0 if its model keeps no picture. */
changedet_status changedet_map_picture(changedet_map* map, int64_t place, changedet_image* picture);

/* The result folder that the command writes. It changes only when finishing succeeds. */

typedef enum changedet_ply {
  CHANGEDET_PLY_NONE = 0,
  CHANGEDET_PLY_STATES = 1,
  CHANGEDET_PLY_SEGMENTS = 2
} changedet_ply;

/* `ply` asks for cloud.ply, and a nonzero `keep_out` for a keep-out mask in Nav2's format. */
changedet_status changedet_recorder_create(const char* folder, const changedet_map* map,
                                           int32_t ply, int32_t keep_out,
                                           changedet_recorder** recorder);
/* Asks for changes.geojson. `crs` names the map's coordinates in that file, or is NULL. */
changedet_status changedet_recorder_export_geojson(changedet_recorder* recorder, const char* crs);
/* Call one of these after each detection, with the frame that the detector was given. */
changedet_status changedet_recorder_add_scan(changedet_recorder* recorder, const char* name,
                                             const changedet_scan* scan,
                                             const changedet_result* result);
changedet_status changedet_recorder_add_photo(changedet_recorder* recorder, const char* name,
                                              const changedet_photo* photo,
                                              const changedet_result* result);
/* For a frame that no detector saw. `status` is lost or unmapped. `reason` may be NULL, and so
 * may `timing`: a photo then has its own. */
changedet_status changedet_recorder_skip_scan(changedet_recorder* recorder, const char* name,
                                              size_t points, const changedet_timing* timing,
                                              int32_t status, const char* reason);
changedet_status changedet_recorder_skip_photo(changedet_recorder* recorder, const char* name,
                                               const changedet_photo* photo,
                                               const changedet_timing* timing, int32_t status,
                                               const char* reason);
changedet_status changedet_recorder_finish(changedet_recorder* recorder,
                                           changedet_detector* detector);

typedef struct changedet_summary {
  size_t frames;
  size_t compared;  /* If 0, the result says nothing about the site. */
  const char* text; /* The lines that the `detect` command ends with. */
} changedet_summary;

/* After changedet_recorder_finish. */
changedet_status changedet_recorder_summary(changedet_recorder* recorder,
                                            changedet_summary* summary);
void changedet_recorder_free(changedet_recorder* recorder);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
