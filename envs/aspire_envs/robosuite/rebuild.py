"""Builds new robosuite environments on one compiled model.

Robosuite draws the sizes of some objects while it builds a scene, so each seed needs a new environment. Compiling the
meshes and textures again would take longer than an episode, and only the objects can differ, so only they are compiled.
"""

import copy
from typing import Any
from xml.etree import ElementTree

import mujoco

_FIELDS = {
    "body": ("ipos", "iquat", "mass", "inertia", "sameframe"),
    "geom": ("size", "aabb", "rbound", "pos", "quat", "friction", "sameframe"),
    "site": ("size", "pos", "quat", "sameframe"),
}
_TREE_FIELDS = ("bvh_aabb", "bvh_child", "bvh_depth")


def on_model_of(env: Any) -> Any:
    """Returns a subclass of an environment's class whose instances take over its simulation in place of compiling."""
    sim = env.sim

    def initialize_sim(self: Any) -> None:
        self.sim = sim
        _adopt_objects(sim.model._model, _compile_objects(self.model))
        mujoco.mj_setConst(sim.model._model, sim.data._data)
        sim.reset()
        sim.forward()
        self.initialize_time(self.control_freq)

    # Through `type` itself, since robosuite's metaclass would register the class, and so keep the model for ever.
    methods = {"_initialize_sim": initialize_sim, "_destroy_sim": lambda self: None}
    return type.__new__(type(type(env)), type(env).__name__, (type(env),), methods)


def _compile_objects(task: Any) -> mujoco.MjModel:
    root = ElementTree.Element("mujoco")
    root.append(task.root.find("compiler"))
    meshes = {mesh.get("name"): mesh for item in task.mujoco_objects for mesh in item.asset.findall("mesh")}
    ElementTree.SubElement(root, "asset").extend(meshes.values())
    ElementTree.SubElement(root, "worldbody").extend(copy.deepcopy(item.get_obj()) for item in task.mujoco_objects)
    for element in root.iter():
        element.attrib.pop("material", None)
    return mujoco.MjModel.from_xml_string(ElementTree.tostring(root, encoding="unicode"))


def _adopt_objects(model: mujoco.MjModel, objects: mujoco.MjModel) -> None:
    """The objects come last in a scene, and in the same order."""
    for kind, fields in _FIELDS.items():
        count = getattr(objects, f"n{kind}") - (kind == "body")  # Without the world.
        for field in fields if count else ():
            getattr(model, f"{kind}_{field}")[-count:] = getattr(objects, f"{kind}_{field}")[-count:]
    for body in range(1 - objects.nbody, 0):
        size = objects.body_bvhnum[body]
        ours, theirs = (slice(owner.body_bvhadr[body], owner.body_bvhadr[body] + size) for owner in (model, objects))
        for field in _TREE_FIELDS:
            getattr(model, field)[ours] = getattr(objects, field)[theirs]
        geoms = objects.bvh_nodeid[theirs]
        model.bvh_nodeid[ours] = geoms + (geoms >= 0) * (model.ngeom - objects.ngeom)
