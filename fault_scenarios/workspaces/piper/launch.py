"""Starts teleoperation. With --check, it goes through the start-up and stops before anything can move."""

import configparser
import os
import sys

from stack import adapters, nodes

settings = configparser.ConfigParser()
settings.read("config/launch.ini")
print(f"Starting the task {settings['session']['task']} for {settings['session']['operator']}.")

sys.path[:0] = ["user_site"] * settings["python"].getboolean("user_site") + [settings["python"]["packages"]]
adapters.require(settings["can"], settings["usb_ports"])
nodes.prepare(settings["nodes"]["launch_file"])
print("Ready.")

if "--check" not in sys.argv:
    os.execvp("aspire", ["aspire", "real", "teleop", "--rig", "rig.yaml", *sys.argv[1:]])
