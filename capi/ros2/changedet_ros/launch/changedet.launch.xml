<launch>
  <arg name="map" description="The map file"/>
  <arg name="mode" default="detect" description="detect, map or extend"/>
  <arg name="points" default="points" description="The lidar's PointCloud2 topic"/>
  <arg name="params" default="$(find-pkg-share changedet_ros)/config/changedet.yaml"
       description="All other parameters"/>
  <arg name="use_sim_time" default="false"/>
  <arg name="rviz" default="false" description="Also start RViz"/>

  <!-- After Ctrl-C the node may have a large map or report to save. -->
  <let name="sigterm_timeout" value="120"/>

  <node pkg="changedet_ros" exec="changedet" name="changedet" output="screen">
    <param from="$(var params)"/>
    <param name="map" value="$(var map)"/>
    <param name="mode" value="$(var mode)"/>
    <param name="use_sim_time" value="$(var use_sim_time)"/>
    <remap from="points" to="$(var points)"/>
  </node>

  <node if="$(var rviz)" pkg="rviz2" exec="rviz2"
        args="-d $(find-pkg-share changedet_ros)/config/changedet.rviz">
    <param name="use_sim_time" value="$(var use_sim_time)"/>
    <remap from="points" to="$(var points)"/>
  </node>
</launch>
