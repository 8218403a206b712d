"""A process that answers a rig's wire protocols from a MuJoCo scene."""
