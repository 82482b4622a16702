string BEGAN="began"
string CONFIRMED="confirmed"
string ENDED="ended"

string LEFT="left"
string WITHDRAWN="withdrawn"
string MERGED="merged"

std_msgs/Header header  # The stamp of the scan or image, and the map's frame.
string kind             # BEGAN, CONFIRMED or ENDED
string reason           # Why it ended: LEFT, WITHDRAWN or MERGED. Otherwise empty.
Change change
