std_msgs/Header header  # The stamp of the scan or image, and the map's frame.
string kind             # began, confirmed or ended
string reason           # Why it ended: left, withdrawn or merged. Otherwise empty.
Change change
