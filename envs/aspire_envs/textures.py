"""Decoding a scene's pictures takes most of the time and memory of opening it, and only colour images need them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock
from xml.etree import ElementTree

import mujoco

from aspire.scene.native import forget_last_xml
from aspire_envs.stock import robosuite


class Textures:
    """Those of the last model that was compiled while they were `left_out`."""

    def __init__(self) -> None:
        self._xml = ""

    @contextmanager
    def left_out(self) -> Iterator[None]:
        """Has robosuite compile its models with one pixel in place of each picture. The physics is the same."""
        simulation = robosuite.utils.binding_utils.MjSim
        compile_model = simulation.from_xml_string

        def compile_plain(xml: str) -> Any:
            root = ElementTree.fromstring(xml)
            textures = root.findall("asset/texture")
            elements = "".join(ElementTree.tostring(texture, "unicode") for texture in textures)
            self._xml = f"<mujoco><asset>{elements}</asset></mujoco>"
            for texture in textures:
                kept = {name: text for name, text in texture.attrib.items() if name in ("name", "type")}
                texture.attrib = kept | {"builtin": "flat", "width": "1", "height": "1"}
            return compile_model(ElementTree.tostring(root, "unicode"))

        with mock.patch.object(simulation, "from_xml_string", compile_plain):
            yield

    def load(self) -> mujoco.MjModel:
        """Returns a model that holds nothing but the real ones, under the same numbers."""
        model = mujoco.MjModel.from_xml_string(self._xml)
        forget_last_xml()
        return model
