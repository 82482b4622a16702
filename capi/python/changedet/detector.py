"""Comparing a drive with a map, and writing the result folder."""

from ctypes import POINTER, byref, c_size_t, c_uint64, string_at
from typing import Literal, overload

from . import _abi
from ._borrow import Borrower
from ._handle import Handle, Options, OptionValue
from .frames import Photo, Scan
from .maps import AnyPath, Map
from .results import Change, FrameResult, PhotoResult, ScanResult, change_from


class Detector(Handle):
    """Compares one drive with a map, frame by frame. Results stay valid for as long as needed."""

    def __init__(self, site: Map, **options: OptionValue) -> None:
        with Options(options) as chosen, site._lock:
            super().__init__("detector", "create", site._pointer, chosen._pointer)

    @overload
    def detect(self, frame: Scan) -> ScanResult: ...
    @overload
    def detect(self, frame: Photo) -> PhotoResult: ...
    def detect(self, frame: Scan | Photo) -> ScanResult | PhotoResult:
        borrower = Borrower()
        kind, raw = borrower.frame(frame)
        result = POINTER(_abi.Result)()
        with self._lock:
            self._call(f"detect_{kind}", byref(raw), byref(result))
            return ScanResult(result[0]) if kind == "scan" else PhotoResult(result[0])

    def changes(self) -> list[Change]:
        """Every change of this drive that still stands, by id."""
        changes, count = POINTER(_abi.Change)(), c_size_t()
        with self._lock:
            self._call("changes", byref(changes), byref(count))
            return [change_from(change) for change in changes[: count.value]]

    def patch(self, change_id: int) -> bytes:
        """What `Map.accept` needs for one of `changes()`."""
        raw = _abi.Patch()
        with self._lock:
            self._call("patch", c_uint64(_abi.in_range("change_id", change_id, 64)), byref(raw))
            return string_at(raw.data, raw.size)


class Recorder(Handle):
    """Writes the command's result folder, which changes only when `finish` succeeds."""

    def __init__(
        self,
        folder: AnyPath,
        site: Map,
        ply: Literal["states", "segments"] | None = None,
        keep_out: bool = False,
    ) -> None:
        exports = _abi.choice("ply", ply, (None, "states", "segments")), int(keep_out)
        with site._lock:
            super().__init__("recorder", "create", _abi.text(folder), site._pointer, *exports)

    def add(self, name: str, frame: Scan | Photo, result: FrameResult) -> None:
        """Call once after each `Detector.detect`."""
        borrower = Borrower()
        kind, raw = borrower.frame(frame)
        self._call(f"add_{kind}", _abi.text(name), byref(raw), result._kept.pointer)

    def finish(self, detector: Detector) -> None:
        with detector._lock:
            self._call("finish", detector._pointer)
