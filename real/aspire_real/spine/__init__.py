"""The robot debugger: a sealed profile, evidence, one repair at a time, and closeout on live teleoperation."""
