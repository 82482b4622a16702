uint64 id
string kind    # appeared, disappeared or altered
string sensor  # lidar or camera
string mark    # Against the last patrol: new, still_there or not_seen. Empty in an Event.

# The box. Lidar: metres in the header's frame. Camera: pixels of the image that showed it best.
geometry_msgs/Point min
geometry_msgs/Point max

# Lidar: its outline in x and y, anticlockwise, at the height of `min`. Camera: empty.
geometry_msgs/Point[] footprint

float32 confidence  # The probability that the change is real.
builtin_interfaces/Time first_seen
builtin_interfaces/Time last_seen
