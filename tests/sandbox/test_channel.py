import json
import pickle
import socket
import struct
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from aspire.contracts.geometry import Pose
from aspire.sandbox.channel import GuestEnd, HostEnd, MessageError

KEYS = st.text(max_size=3) | st.sampled_from(["$", "dtype", "shape", "bytes", "pairs", "handle"])
LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=5)
JSON = st.recursive(
    LEAVES | st.sampled_from(["array", "dict", "deferred", "Pose", "object"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)


def across(message=None, raw=None):
    near, far = socket.socketpair()
    with near, far:
        if raw is None:
            with closing(GuestEnd(near)) as guest:
                guest.send(message)
        else:
            near.sendall(raw)
        near.close()
        with closing(HostEnd(far)) as host:
            return host.receive()


@given(JSON)
def test_plain_data_crosses_unchanged(message):
    assert across(message) == message


@given(
    st.lists(
        arrays.arrays(st.sampled_from(["?", "u1", "i4", "f4", ">f8"]), arrays.array_shapes(min_dims=0, min_side=0))
    )
)
def test_arrays_cross_unchanged(sent):
    for before, after in zip(sent, across([array.T for array in sent]), strict=True):
        np.testing.assert_array_equal(before.T, after)
        assert (before.T.shape, before.dtype.name) == (after.shape, after.dtype.name)


def test_a_pose_keeps_its_bits():
    pose = Pose([0.1, 0.2, 0.3], [1, 2, 3, 4], "base")
    assert across(across(pose)).quaternion_wxyz.tobytes() == pose.quaternion_wxyz.tobytes()


@given(JSON, st.binary(max_size=16))
def test_nonsense_is_decoded_or_refused_and_nothing_else(message, tail):
    text = json.dumps(message).encode()
    try:
        across(raw=struct.pack("<II", len(text), len(tail)) + text + tail)
    except MessageError as error:
        assert "malformed" in str(error)


def test_an_oversized_message_is_refused_before_it_is_read():
    with pytest.raises(MessageError, match="too large"):
        across(raw=struct.pack("<II", 2**31, 0))


def test_the_host_reads_no_pickle():
    pickled = pickle.dumps(["print", [], "text"])
    with pytest.raises(MessageError, match="malformed"):
        across(raw=struct.pack("<II", len(pickled), 0) + pickled)


def test_object_arrays_do_not_cross():
    with pytest.raises(TypeError):
        across(np.array([object()]))
