"""Stands in for release 2 of the kinematics library, which somebody once installed for their own account."""


def buildModel(joints):  # noqa: N802
    """Returns a model."""
    return {"joints": joints}
