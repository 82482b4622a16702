# Every change that is open. An empty list is an all-clear only for what was compared.
std_msgs/Header header
Change[] changes
float32 compared  # The share, 0 to 1, of the map within the route's reach that was compared.
