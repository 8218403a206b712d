"""Starts teleoperation. With --check, it goes through the start-up and stops before anything can move."""

import configparser
import os
import sys

from stack import calibration, endpoints, versions

settings = configparser.ConfigParser()
settings.read("config/launch.ini")
print(f"Starting the task {settings['session']['task']} for {settings['session']['operator']}.")

versions.require_controllers("rig.yaml")
calibration.load(settings["calibration"]["file"])
with endpoints.listen(settings["viewer"]), endpoints.listen(settings["robot_server"]) as server:
    endpoints.greet(server, settings["teleop_client"])
print("Ready.")

if "--check" not in sys.argv:
    os.execvp("aspire", ["aspire", "real", "teleop", "--rig", "rig.yaml", *sys.argv[1:]])
