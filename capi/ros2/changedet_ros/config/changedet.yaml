# The defaults. Copy this file, and give the copy to the launch file as `params`.
/**:
  ros__parameters:
    cloud_topics: points      # PointCloud2. Put spaces between several lidars; "" for none.
    laser_scan_topics: ""     # LaserScan, likewise.
    depth_topics: ""          # Depth images, likewise. Each needs the camera_info beside it.
    colour_topics: ""         # Images that only colour the scans. Each needs its camera_info too.
    image_topic: ""           # Image, or CompressedImage if the name ends in /compressed.
    odometry_topic: ""        # Take the robot's pose from this, and not from tf.
    world_frame: map          # Of the poses. "" for a camera without poses.
    sensor_frame: ""          # The lidar's, if its clouds are published in another frame.
    map_frame: changedet_map  # Of the changes. The node hangs it below world_frame in tf.
    reports: ""               # A folder. With it, every frame is recorded for save_report.
    since: ""                 # The last patrol's report, whose changes keep their ids.
    nav_map_topic: map        # Nav2's map, whose size the keep-out grid follows; "" for none.
    keep_out_margin_m: 0.0    # Added around each footprint in that grid.
    pose_timeout_s: 1.0       # How long a frame waits for its pose.
    max_delay_s: 1.0          # How long it then waits for its turn, before it is dropped.
    status_period_s: 1.0
    options:                  # Any of changedet's settings.
      threads: 2
