string APPEARED="appeared"
string DISAPPEARED="disappeared"
string ALTERED="altered"

string LIDAR="lidar"
string CAMERA="camera"

string NEW="new"
string STILL_THERE="still_there"
string NOT_SEEN="not_seen"

uint64 id
string kind     # APPEARED, DISAPPEARED or ALTERED
string sensor   # LIDAR or CAMERA
string mark     # Against the last patrol: NEW, STILL_THERE or NOT_SEEN. Empty in an Event.
bool confirmed  # It has stood long enough to be no passer, or is from an earlier patrol.
bool routine    # Things like it have come and gone on this spot in earlier patrols.

# The box. Lidar: metres in the header's frame. Camera: pixels of the image that showed it best.
geometry_msgs/Point min
geometry_msgs/Point max

# Lidar: its outline in x and y, anticlockwise, at the height of `min`. Camera: empty.
geometry_msgs/Point[] footprint

float32 confidence  # The probability that the change is real.
builtin_interfaces/Time first_seen
builtin_interfaces/Time last_seen
