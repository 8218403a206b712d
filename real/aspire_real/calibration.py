"""Finds every camera's pose from a ChArUco board that lies on the table.

A wrist camera looks at the board from many poses, which gives its place on the hand and the board's on the table. The
fixed camera's pose follows from its own view of the board.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from aspire.contracts.errors import AspireError, InputError
from aspire.contracts.trials import Model
from aspire.contracts.values import Floats
from aspire.providers.mink_ik import MinkIk
from aspire.scene.transforms import apply, pose_of, tool_rotation, transform
from aspire_real.board import charuco
from aspire_real.cameras.realsense import Shot
from aspire_real.errors import MotionRefusedError
from aspire_real.homing import go_home
from aspire_real.moment import Body
from aspire_real.settings import ARM_NAMES, BASE_FRAME, FIXED_CAMERA, WRIST_CAMERAS, Placement, RigSettings
from aspire_real.station import Station

_FEWEST_CORNERS, _FEWEST_VIEWS = 10, 5
_WORST_PIXELS, _WORST_DISAGREEMENT_M = 2.0, 0.01
_CANDIDATES, _NEAR_HOME_RAD = 400, 1.2
_LOWEST_TOOL_M, _NEAREST_BOARD_M = 0.12, 0.35


class CalibrationError(AspireError):
    """The views do not give poses that can be trusted."""


class Calibration(Model):
    """The poses, as a rig file takes them, with each camera's root-mean-square error in its own image."""

    poses: dict[str, Placement]
    error_px: dict[str, float]
    views: dict[str, int]
    board_height_m: float
    arms_disagree_m: float | None


class _View(NamedTuple):
    """The board's corners (n, 3) and their pixels (n, 2), seen by a camera whose holder was at `holder_in_base`."""

    corners: Floats
    pixels: Floats
    intrinsics: Floats
    board_in_camera: Floats
    holder_in_base: Floats

    def errors(self, board_in_camera: Floats) -> Floats:
        seen = apply(board_in_camera, self.corners) @ self.intrinsics.T
        return np.asarray(seen[:, :2] / seen[:, 2:] - self.pixels).ravel()


def wrist_cameras(rig: RigSettings) -> dict[str, str]:
    """Returns the side of each wrist camera in use, of which there must be one."""
    if not (cameras := {name: side for name, side in WRIST_CAMERAS.items() if name in rig.used_cameras}):
        raise InputError(f"Calibration needs a wrist camera. Set the serial of {' or '.join(WRIST_CAMERAS)}.")
    return cameras


def board_spot(body: Body) -> Floats:
    """Returns where the board should lie: midway between the hands, when those are at home, and clear of the bases."""
    rig = body.rig
    hands = np.mean([body.tool(side, np.array(rig.arms[side].home_rad))[:2, 3] for side in rig.sides], axis=0)
    return np.array([max(hands[0], _NEAREST_BOARD_M), hands[1], rig.limits.table_height_m])


def calibrate(station: Station, square_m: float, views: int, say: Callable[[str], None]) -> Calibration:
    """Moves one arm at a time. The monitor must have been allowed."""
    body, monitor = Body(station.rig), station.monitor
    detector = cv2.aruco.CharucoDetector(charuco(square_m))
    go_home(monitor, body)
    fixed = None
    if FIXED_CAMERA in station.cameras and not (
        fixed := _view(detector, station.cameras[FIXED_CAMERA].capture(), np.eye(4))
    ):
        raise CalibrationError(f"{FIXED_CAMERA} does not see the board. Lay it flat, in good light and in full view.")
    poses, boards, errors, counts = {}, {}, {}, {}
    for name, side in wrist_cameras(station.rig).items():
        say(f"Looking at the board with {name}.")
        seen = _look_around(station, body, detector, name, views)
        poses[name], boards[side], errors[name] = _hand_eye(seen)
        counts[name] = len(seen)
    board = next(iter(boards.values()))
    if fixed:
        poses[FIXED_CAMERA], counts[FIXED_CAMERA] = board @ np.linalg.inv(fixed.board_in_camera), 1
        errors[FIXED_CAMERA] = _rms(fixed.errors(fixed.board_in_camera))
    if not errors[worst := max(errors, key=errors.__getitem__)] <= _WORST_PIXELS:
        raise CalibrationError(
            f"The views of {worst} disagree by {errors[worst]:.1f} pixels. Has the board moved, are its squares "
            f"{1000 * square_m:g} mm wide, and is that camera on that arm?"
        )
    return Calibration(
        poses={name: Placement.of(pose_of(pose, BASE_FRAME)) for name, pose in poses.items()},
        error_px=errors,
        views=counts,
        board_height_m=float(board[2, 3]),
        arms_disagree_m=_disagreement(station.rig, boards["left"], boards["right"]) if len(boards) > 1 else None,
    )


def _look_around(
    station: Station, body: Body, detector: cv2.aruco.CharucoDetector, name: str, count: int
) -> list[_View]:
    side, monitor, seen = WRIST_CAMERAS[name], station.monitor, []
    for joints in _viewpoints(body, side, count):
        with suppress(MotionRefusedError):
            monitor.move({side: joints[None]}, {})
            shot = station.cameras[name].capture()
            seen.append(_view(detector, shot, body.tool(side, monitor.read().joints[body.rig.sides.index(side)])))
    go_home(monitor, body)
    if len(good := [view for view in seen if view]) < _FEWEST_VIEWS:
        x, y, _ = board_spot(body)
        raise CalibrationError(
            f"{name} saw the board from {len(good)} of {len(seen)} poses, and needs {_FEWEST_VIEWS}. Lay its middle "
            f"near x = {x:.2f} m and y = {y:.2f} m, and check that this camera is on the {side} arm."
        )
    return good


def _viewpoints(body: Body, side: str, count: int) -> list[Floats]:
    """Returns joints near home that point the tool at the board in very different ways, in a short order."""
    home, chain = np.array(body.rig.arms[side].home_rad), body.chains[ARM_NAMES[side]]
    random, solver, spot, found = np.random.default_rng(0), MinkIk(chain), board_spot(body), list[Floats]()
    closing = body.tool(side, home)[:3, 1]
    for _ in range(_CANDIDATES):
        tilt, bearing, roll, distance = random.uniform([0.1, -np.pi, -1, 0.16], [0.9, np.pi, 1, 0.3])
        approach = np.array([np.sin(tilt) * np.cos(bearing), np.sin(tilt) * np.sin(bearing), -np.cos(tilt)])
        rotation = tool_rotation(approach, Rotation.from_rotvec(roll * approach).apply(closing), chain.closing)
        is_on_own_side = approach[:2] @ (spot - body.tool(side, home)[:3, 3])[:2] >= 0
        if is_on_own_side and -approach[2] * distance > _LOWEST_TOOL_M and len(found) < 4 * count:
            joints, metres, radians = solver.solve(
                pose_of(transform(spot - distance * approach, rotation), BASE_FRAME), home
            )
            if metres < 0.02 and radians < 0.15 and np.abs(joints - home).max() < _NEAR_HOME_RAD:
                found.append(joints)
    chosen, route = found[:1], [home]
    while len(chosen) < min(count, len(found)):
        chosen.append(max(found, key=lambda joints: min(np.linalg.norm(joints - other) for other in chosen)))
    while chosen:
        route.append(chosen.pop(int(np.abs(np.array(chosen) - route[-1]).max(axis=1).argmin())))
    return route[1:]


def _view(detector: cv2.aruco.CharucoDetector, shot: Shot, holder_in_base: Floats) -> _View | None:
    found, ids, _, _ = detector.detectBoard(cv2.cvtColor(shot.rgb, cv2.COLOR_RGB2GRAY))
    if ids is None or len(ids) < _FEWEST_CORNERS or detector.getBoard().checkCharucoCornersCollinear(ids):
        return None
    corners = np.array(detector.getBoard().getChessboardCorners(), np.float64)[ids.ravel().astype(int)]
    pixels = np.array(found, np.float64).reshape(-1, 2)
    _, turn, shift = cv2.solvePnP(corners, pixels, shot.intrinsics, np.zeros(5))
    return _View(corners, pixels, shot.intrinsics, _matrix(np.append(turn, shift)), holder_in_base)


def _hand_eye(views: Sequence[_View]) -> tuple[Floats, Floats, float]:
    """Returns the camera in the tool, the board in the base frame, and the error in pixels."""
    tools, boards = (
        np.array([getattr(view, name) for view in views]) for name in ("holder_in_base", "board_in_camera")
    )
    parts = list(tools[:, :3, :3]), list(tools[:, :3, 3:]), list(boards[:, :3, :3]), list(boards[:, :3, 3:])
    rotation, position = cv2.calibrateHandEye(*parts, method=cv2.CALIB_HAND_EYE_PARK)
    camera = transform(np.array(position, np.float64).ravel(), np.array(rotation, np.float64))
    if not np.isfinite(camera).all():
        raise CalibrationError(
            "The views do not fit the arm's poses. Is each wrist camera on the arm that it is named for?"
        )
    board = tools[0] @ camera @ boards[0]

    def errors(change: Floats) -> Floats:
        eye, sheet = camera @ _matrix(change[:6]), board @ _matrix(change[6:])
        return np.concatenate([view.errors(np.linalg.solve(view.holder_in_base @ eye, sheet)) for view in views])

    # OpenCV's answer weighs all views alike. This weighs each corner.
    best = least_squares(errors, np.zeros(12), loss="soft_l1")
    return camera @ _matrix(best.x[:6]), board @ _matrix(best.x[6:]), _rms(best.fun)


def _disagreement(rig: RigSettings, by_left: Floats, by_right: Floats) -> float:
    """Checks the arms' layout, on which the check between the arms rests."""
    if (metres := float(np.linalg.norm(by_left[:3, 3] - by_right[:3, 3]))) > _WORST_DISAGREEMENT_M:
        correction, right = by_left @ np.linalg.inv(by_right), rig.arms["right"]
        base = apply(correction, np.array([right.base_m]))[0].round(4).tolist()
        yaw = right.base_yaw_deg + np.degrees(np.arctan2(correction[1, 0], correction[0, 0]))
        raise CalibrationError(
            f"The arms disagree by {1000 * metres:.0f} mm on where the board is. If it has not moved, set "
            f"arms.right.base_m to {base} and base_yaw_deg to {yaw:.2f}, and calibrate again."
        )
    return metres


def _matrix(turn_and_shift: Floats) -> Floats:
    return transform(turn_and_shift[3:], Rotation.from_rotvec(turn_and_shift[:3]).as_matrix())


def _rms(errors: Floats) -> float:
    return float(np.sqrt(2 * np.mean(errors**2)))
