"""Finds where a bag's sensors were, from tf or Odometry, and says why if it cannot."""

from collections.abc import Sequence
from typing import NamedTuple

from ..errors import Error, Status
from .messages import frame_name, stamp_ns
from .storage import Storage
from .transforms import FrameTree, Link, is_usable, sample_of

TF_TYPES = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
ODOMETRY_TYPE = "nav_msgs/msg/Odometry"
_WORLD_NAMES = ("earth", "world", "map", "odom")


class NoPoses(Error):
    def __init__(self, cause: str) -> None:
        super().__init__(f"no poses: {cause}", Status.BAD_INPUT)


class PoseChoices(NamedTuple):
    world_frame: str | None
    odometry: str | None
    mount: Sequence[float] | None


def choose(what: str, given: str | None, choices: Sequence[str]) -> str:
    """The given choice, or the only one."""
    listed = ", ".join(choices) or "none"
    if given is None:
        if len(choices) > 1:
            raise Error(f"choose the {what} from: {listed}", Status.BAD_INPUT)
        return choices[0]
    for choice in choices:
        if choice.lstrip("/") == given.lstrip("/"):
            return choice
    raise Error(f"there is no {what} '{given}'; the choices are: {listed}", Status.BAD_INPUT)


def _tf_links(storage: Storage) -> dict[tuple[str, str], Link]:
    links: dict[tuple[str, str], Link] = {}
    for topic, message in storage.messages(storage.of_type(*TF_TYPES)):
        for stamped in message.transforms:
            sample = sample_of(stamped.transform.translation, stamped.transform.rotation)
            parent, child = frame_name(stamped.header.frame_id), frame_name(stamped.child_frame_id)
            if not is_usable(sample):
                continue
            if (child, parent) not in links or topic.endswith("tf_static"):
                links[child, parent] = Link(parent)
            links[child, parent].add(stamp_ns(stamped), sample)
    return links


def tf_tree(storage: Storage, frames: Sequence[str]) -> FrameTree:
    links = _tf_links(storage)
    tree = FrameTree({child: link for (child, _), link in links.items()})
    used = {ancestor for frame in frames for ancestor in tree.ancestry(frame)}
    for child, parent in links:
        if child in used and parent != tree.links[child].parent:
            parents = f"'{parent}' and '{tree.links[child].parent}'"
            raise Error(f"tf gives '{child}' two parents, {parents}", Status.BAD_INPUT)
    return tree


def _add_odometry(tree: FrameTree, storage: Storage, topic: str) -> str:
    """Returns the frame that the topic follows."""
    link, body = Link("", moves=True), ""
    for _, message in storage.messages([topic]):
        sample = sample_of(message.pose.pose.position, message.pose.pose.orientation)
        if is_usable(sample):
            link.parent, body = (
                frame_name(message.header.frame_id),
                frame_name(message.child_frame_id),
            )
            link.add(stamp_ns(message), sample)
    if not link.samples:
        raise NoPoses(f"{topic} has no valid pose")
    tree.links[body] = link
    return body


def _mount(tree: FrameTree, sensor: str, body: str, mount: Sequence[float] | None) -> None:
    if mount is not None:
        if len(mount) != 7 or not is_usable(tuple(mount)) or sensor == body:
            raise Error("a mount is x, y, z, qx, qy, qz, qw, in a frame other than the sensor's")
        tree.links[sensor] = Link(body, {0: tuple(mount)})
    if body not in tree.ancestry(sensor):
        raise NoPoses(
            f"Odometry follows '{body}', and no transform ties '{sensor}' to that; "
            "give the sensor's mount"
        )


def refuse_world_frame(tree: FrameTree, frame: str) -> None:
    """Clouds that SLAM has registered do not say where their rays came from."""
    if frame in _WORLD_NAMES or (tree.carries_motion(frame) and not tree.worlds_of(frame)):
        moving = ", ".join(sorted(child for child in tree.links if tree.worlds_of(child)))
        choices = f" from: {moving}" if moving else ""
        cause = f"the clouds are in the world frame '{frame}'; choose their sensor frame{choices}"
        raise Error(cause, Status.BAD_INPUT)


def find_world(tree: FrameTree, storage: Storage, sensor: str, given: PoseChoices) -> str:
    """The world frame of a sensor's frame. Adds Odometry to the tree if tf is not enough."""
    world_frame, odometry, mount = given
    named = None if world_frame is None else frame_name(world_frame)
    topics = storage.of_type(ODOMETRY_TYPE)
    tf_suffices = tree.worlds_of(sensor) if named is None else tree.connects(named, sensor)
    if odometry is not None or (topics and (mount is not None or not tf_suffices)):
        body = _add_odometry(tree, storage, choose("odometry topic", odometry, topics))
        _mount(tree, sensor, body, mount)
    elif mount is not None:
        raise NoPoses("a mount needs an Odometry topic, and there is none")

    if named is not None and tree.connects(named, sensor):
        return named
    if named is None and not tree.worlds_of(sensor):
        raise NoPoses(
            f"neither tf nor Odometry moves '{sensor}'; "
            "if it stood still, name a fixed frame whose z is up as the world frame"
        )
    return choose("world frame", named, tree.ancestry(sensor) if named else tree.worlds_of(sensor))
