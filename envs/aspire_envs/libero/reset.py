"""Resets a LIBERO environment in milliseconds, to exactly the scene that a new one would give."""

from typing import Any

from aspire.contracts.errors import EngineError
from aspire_envs.stock import global_seed

_MAX_ATTEMPTS = 20


class FastReset:
    """Resets an environment in place, imitating what stock's rebuild of the model would do."""

    def __init__(self, env: Any, task: str) -> None:
        self._env = env
        self._task = task
        env.visualize(dict.fromkeys(env._visualizations, False))  # Hides the marker sites, as a stock reset does.
        self._initializers = list(env.object_property_initializers)
        # Building the environment has already moved the fixtures once, so their compiled poses come from the XML.
        self._fixture_poses = {
            env.obj_body_id[name]: (body.get("pos", "0 0 0").split(), body.get("quat", "1 0 0 0").split())
            for name, fixture in env.fixtures_dict.items()
            for body in [fixture.get_obj()]
        }
        # A rebuild solves once at the compiled state, and that warm start reaches the last bits of the scene.
        self._return_to_compiled_state()
        env.sim.forward()
        self._warm_start = env.sim.data.qacc_warmstart.copy()

    def __call__(self, seed: int) -> None:
        with global_seed(seed):
            self._sample_scene(seed)

    def _return_to_compiled_state(self) -> None:
        model = self._env.sim.model
        for body, (position, quaternion) in self._fixture_poses.items():
            model.body_pos[body], model.body_quat[body] = position, quaternion
        self._env.sim.reset()

    def _sample_scene(self, seed: int) -> None:
        """Retries a failed placement as LIBERO does, but not for ever, and not on other errors."""
        from robosuite.utils.errors import RandomizationError

        for attempt in range(_MAX_ATTEMPTS):
            # LIBERO appends these at every model load: once when built, and once more for each reset.
            self._env.object_property_initializers = self._initializers * (attempt + 2)
            self._return_to_compiled_state()
            self._env.sim.data.qacc_warmstart[:] = self._warm_start
            try:
                self._env._reset_internal()
            except RandomizationError:
                continue
            self._env.sim.forward()
            return
        raise EngineError(f"LIBERO found no valid placement for {self._task}, seed {seed}, in {_MAX_ATTEMPTS} tries.")
