"""Judges whether a follower tracks its leader. It goes by poses, not time, so a slow computer cannot fool it."""

import numpy as np

from aspire.contracts.values import Floats
from aspire_real.spine.facts import Tolerances
from aspire_real.spine.findings import Finding

_AT_REST, _FAR_RAD = 0.002, 0.3


class Span:
    """The range of each of some numbers."""

    def __init__(self) -> None:
        self._lowest: Floats | None = None
        self.travel: Floats = np.zeros(2)

    def add(self, values: Floats | None) -> None:
        """A NaN is no reading."""
        if values is not None and self._lowest is None:
            self._lowest = self._highest = values
        if values is not None and self._lowest is not None and values.shape == self._lowest.shape:
            self._lowest, self._highest = np.fmin(self._lowest, values), np.fmax(self._highest, values)
            self.travel = np.nan_to_num(self._highest - self._lowest)


class Tracking:
    """One side, while the operator moves its leader."""

    def __init__(self, side: str, tolerances: Tolerances) -> None:
        self._side, self._tolerances = side, tolerances
        self.leader, self._follower, self._matched = Span(), Span(), Span()
        self._nearest = np.inf

    def add(self, leader: Floats | None, follower: Floats | None) -> None:
        self.leader.add(leader)
        self._follower.add(follower)
        if leader is not None and follower is not None and leader.shape == follower.shape:
            gaps, matched = np.abs(leader - follower), leader.copy()
            self._nearest = min(self._nearest, gaps[:-1].max())
            if not gaps[:-1].max() <= self._tolerances.gap_rad:
                matched[:-1] = np.nan
            if not gaps[-1] <= self._tolerances.gripper_gap:
                matched[-1] = np.nan
            self._matched.add(matched)

    @property
    def is_proven(self) -> bool:
        return not self._short(self._matched).any()

    @property
    def is_leader_still(self) -> bool:
        return bool(self.leader.travel[:-1].max() < self._tolerances.gap_rad)

    @property
    def is_follower_frozen(self) -> bool:
        return not self.is_leader_still and bool(self._follower.travel[:-1].max() < _AT_REST)

    def __str__(self) -> str:
        travel = self._matched.travel
        return f"tracked over {travel[:-1].min():.2f} rad or more in each joint, and {travel[-1]:.0%} of the gripper"

    def shortfall(self) -> Finding:
        """Says why it is not proven."""
        unmoved, unmatched = (np.flatnonzero(self._short(span)) for span in (self.leader, self._matched))
        joints = len(self.leader.travel) - 1
        if self.is_leader_still:
            kind, cause, detail = "leader", "still", "Its readings did not change while it was to be moved."
        elif self.is_follower_frozen and _FAR_RAD < self._nearest < np.inf:
            kind, cause, detail = "leader", "far", f"It never came within {_FAR_RAD} rad of its follower."
        elif self.is_follower_frozen:
            kind, cause, detail = "follower", "frozen", "Its joint values did not change while its leader moved."
        elif len(unmoved):
            what = "The trigger" if unmoved[0] == joints else f"Joint {unmoved[0] + 1}"
            kind, cause, detail = "leader", "partly_still", f"{what} was not seen to move far enough."
        elif unmatched[0] < joints:
            kind, cause, detail = "follower", "not_following", "Its joints did not keep to the leader's."
        else:
            kind, cause, detail = "gripper", "not_following", "It did not keep to the trigger."
        return Finding(part=f"{self._side}.{kind}", cause=cause, detail=detail, by="live")

    def _short(self, span: Span) -> Floats:
        needed = [*[self._tolerances.travel_rad] * (len(span.travel) - 1), self._tolerances.gripper_travel]
        return np.asarray(span.travel < needed)
