"""A subscription that follows its publishers' QoS, and counts the messages that never arrive."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions
from rclpy.subscription import SubscriptionEventCallbacks  # Its own module's name varies.

_DEPTH = 50  # The middleware does not count what overflows its queue.


class Subscription:
    """Best effort loses a large message with any one of its fragments, so it is the last resort.

    With `latch`, it also takes the last message of a publisher that keeps one.
    """

    def __init__(
        self, node: Node, kind: Any, topic: str, receive: Callable[[Any], None], latch: bool = False
    ) -> None:
        self._node, self._kind, self._receive, self._latch = node, kind, receive, latch
        self.topic = topic
        self.missed = 0
        policies = [QoSPolicyKind.HISTORY, QoSPolicyKind.DEPTH]
        if node.has_parameter(f"qos_overrides.{self.topic}.subscription.reliability"):
            policies.append(QoSPolicyKind.RELIABILITY)
        self._overrides = QoSOverridingOptions(policies)
        self._subscribe(reliable=True, latched=False)

    def follow_publishers(self) -> None:
        offers = [each.qos_profile for each in self._node.get_publishers_info_by_topic(self.topic)]
        reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offers)
        kept = all(qos.durability == DurabilityPolicy.TRANSIENT_LOCAL for qos in offers)
        if offers and (reliable, kept and self._latch) != self._asked:
            self._node.destroy_subscription(self._subscription)
            self._subscribe(reliable, kept and self._latch)

    def _subscribe(self, reliable: bool, latched: bool) -> None:
        qos = QoSProfile(
            depth=_DEPTH,
            reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
            durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
        )
        events = SubscriptionEventCallbacks(
            message_lost=self._count_missed, incompatible_qos=lambda _: self.follow_publishers()
        )
        self._asked = reliable, latched
        self._subscription = self._node.create_subscription(
            self._kind,
            self.topic,
            self._receive,
            qos,
            event_callbacks=events,
            qos_overriding_options=self._overrides,
        )

    def _count_missed(self, event: Any) -> None:
        self.missed += event.total_count_change
