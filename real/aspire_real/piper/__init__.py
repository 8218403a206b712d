"""The AgileX PiPER, over CAN."""
