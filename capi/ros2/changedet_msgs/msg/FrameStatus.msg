# What became of one scan or image. Only one that is OK was compared, or mapped.
string OK="ok"
string LOST="lost"
string UNMAPPED="unmapped"

std_msgs/Header header  # The frame's own.
string topic
string status           # OK, LOST or UNMAPPED
string reason           # Why it is not OK, in words.
float32 milliseconds    # What the comparison took.
uint64 dropped          # So far on this topic: frames that the node had no time for,
uint64 missed           # and frames that were sent but never arrived.
