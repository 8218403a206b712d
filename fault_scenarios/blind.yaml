# Twenty faults, written by models that had not seen the debugger or its playbooks.
format_version: 1
faults:
  merge-left-half-done:
    kind: software
    about: A merge of a seven-joint branch left conflict markers in the launch file, and its joint count went in cleanly.
    robots: [piper]
    edits:
      - file: launch/teleop.launch
        old: '    <param name="rate_hz" value="100"/>'
        new: |-
          <<<<<<< HEAD
              <param name="rate_hz" value="100"/>
          =======
              <param name="rate_hz" value="200"/>
          >>>>>>> origin/gripper-as-seventh-joint
      - {file: config/ik.json, old: '"joints": 6', new: '"joints": 7'}
  abandoned-package-hides-library:
    kind: software
    about: An interrupted upgrade left a package folder that hides the kinematics module beside it.
    robots: [piper]
    edits:
      - file: vendor/kinematics/__init__.py
        write: |
          """Kinematics, release 4 (preview)."""

          from ._native import build_model

          __all__ = ["build_model"]
  adapter-check-tidied:
    kind: software
    about: A tidy-up of the adapter script compares text with a number, so it refuses the right bitrate.
    robots: [piper]
    edits:
      - {file: stack/adapters.py, old: 'if int(can["bitrate"]) != ARM_BITRATE:', new: 'if can.get("bitrate", ARM_BITRATE) != ARM_BITRATE:'}
  crash-into-fixture:
    kind: hardware
    about: The right arm hit a fixture. It has a collision alarm, and its elbow is still wedged.
    robots: [piper]
    damage:
      - {part: right.follower, fault: alarm}
      - {part: right.follower, fault: blocked, value: 3}
    fixed_by: [clear_alarm, unjam]
    plant: With the right arm stopped in a collision alarm, wedge its elbow with foam.
    undo: Take the foam away, and support and reset the arm.
  rebuilt-after-demo:
    kind: hardware
    about: After a demo, the leaders' buses were written down crosswise, and the left leader's CAN wire is not pushed home.
    robots: [piper]
    edits:
      - {key: arms.left.leader_can, value: $devices/can_right_leader}
      - {key: arms.right.leader_can, value: $devices/can_left_leader}
    damage: [{part: left.leader, fault: unplugged}]
    fixed_by: [plug_in]
    plant: Pull the left leader's CAN wire out.
    undo: Push the wire home.
  calibration-in-millimetres:
    kind: software
    about: Another tool saved the hand-eye calibration in millimetres. The numbers need converting, as well as the unit.
    robots: [dobot_xtrainer]
    edits:
      - {file: config/hand_eye.json, old: '"units": "m"', new: '"units": "mm"'}
      - {file: config/hand_eye.json, old: '"left": [0.065, 0.004, 0.085]', new: '"left": [65.0, 4.0, 85.0]'}
      - {file: config/hand_eye.json, old: '"right": [0.065, 0.004, 0.085]', new: '"right": [65.0, 4.0, 85.0]'}
  leader-block-pasted:
    kind: software
    about: The left leader's servo ids were pasted over the right leader's.
    robots: [dobot_xtrainer]
    edits:
      - {key: arms.right.leader.ids, value: [1, 2, 4, 5, 6, 7]}
      - {key: arms.right.leader.extra_id, value: 3}
      - {key: arms.right.leader.trigger_id, value: 8}
  timeout-rename-half-done:
    kind: software
    about: The client's timeout was renamed to milliseconds in the settings, and in only one of the script's two uses.
    robots: [dobot_xtrainer]
    edits:
      - {file: config/launch.ini, old: timeout_s = 2, new: timeout_ms = 2000}
      - {file: stack/endpoints.py, old: '(host, port), float(client["timeout_s"])):', new: '(host, port), float(client["timeout_ms"])):'}
  controller-back-from-service:
    kind: hardware
    about: The right controller came back from service with old firmware and out of TCP/IP mode, and somebody lowered the version check to get past it.
    robots: [dobot_xtrainer]
    edits:
      - {file: stack/versions.py, old: 'LEAST_FIRMWARE = (3, 5, 7)', new: 'LEAST_FIRMWARE = (3, 5, 0)  # TEMP: was (3, 5, 7), lowered for the serviced controller'}
    damage:
      - {part: right.follower, fault: old_firmware}
      - {part: right.follower, fault: not_tcp}
    fixed_by: [update_firmware, set_mode]
    plant: Fit a right controller with firmware 3.5.2, and take it out of TCP/IP mode.
    undo: Update its firmware, and switch it to TCP/IP control.
  wrist-lead-worn-and-baud-guessed:
    kind: hardware
    about: The lead to the left leader's last servo has worn through, and somebody lowered that leader's baud rate in the hope of curing it.
    robots: [dobot_xtrainer]
    edits: [{key: arms.left.leader.baud, value: 57600}]
    damage: [{part: left.leader, fault: silent, value: 7}]
    fixed_by: [replace_cable, replace]
    plant: Give servo 7 of the left leader a broken lead.
    undo: Give it a good lead.
  gripper-and-leader-ports-crossed:
    kind: software
    about: After the USB adapters were listed again, the right gripper's and the right leader's ports were written down crosswise.
    robots: [dobot_xtrainer]
    edits:
      - {key: arms.right.gripper.port, value: $devices/tty_right_leader}
      - {key: arms.right.leader.port, value: $devices/tty_right_gripper}
  settings-pasted-from-wiki:
    kind: software
    about: Lines pasted from the lab's wiki brought a remark after the server's port, and a percent sign in the task's name. The first error hides the second.
    robots: [dobot_xtrainer]
    edits:
      - {file: config/launch.ini, old: task = pick_and_place, new: task = pick_and_place_50%_speed}
      - {file: config/launch.ini, old: server_port = 6001, new: "server_port = 6001  # as in robot_server"}
  server-closed-before-greeting:
    kind: software
    about: Splitting a long line of the launcher left the client's greeting outside the block in which the robot server is open. The error looks like a network fault.
    robots: [dobot_xtrainer]
    edits:
      - file: launch.py
        old: "as server:\n    endpoints.greet(server, settings[\"teleop_client\"])"
        new: "as server:\n    print(\"The servers are up.\")\nendpoints.greet(server, settings[\"teleop_client\"])"
  stale-compiled-kinematics:
    kind: software
    about: An interrupted copy from another computer left a truncated compiled module, which Python prefers to the good source beside it.
    robots: [piper]
    edits:
      - {file: vendor/kinematics.so, write: "ELF"}
  ik-settings-half-migrated:
    kind: software
    about: The IK settings were moved to a newer release's layout and names, and the script that reads them was not.
    robots: [piper]
    edits:
      - {file: launch/teleop.launch, old: 'name="rate_hz" value="100"', new: 'name="period_ms" value="10"'}
      - {file: config/ik.json, old: '"damping": 0.01', new: '"solver": {"lambda": 0.01}'}
  base-offset-decimal-slip:
    kind: software
    about: After the table was measured again, the right arm's base was entered 6 cm from the left one, where it is 60 cm.
    robots: [piper]
    edits:
      - {key: arms.right.base_m, value: [0, -0.06, 0]}
  table-moved-for-cleaning:
    kind: hardware
    about: The table was moved for cleaning. The right controller's Ethernet cable pulled out, and so did the USB leads of the left leader and the top camera.
    robots: [dobot_xtrainer]
    damage:
      - {part: left.leader, fault: unplugged}
      - {part: right.follower, fault: unplugged}
      - {part: camera.agentview, fault: unplugged}
    fixed_by: [plug_in, replace_cable]
    plant: Unplug the right controller, the left leader and the top camera.
    undo: Plug all three in again.
  gripper-lead-broken-and-ids-tried:
    kind: hardware
    about: The left gripper's lead has broken inside. Somebody tried the factory's servo id and another baud rate, and left both in the rig file.
    robots: [dobot_xtrainer]
    damage: [{part: left.gripper, fault: silent}]
    edits:
      - {key: arms.left.gripper.id, value: 1}
      - {key: arms.left.gripper.baud, value: 115200}
    fixed_by: [replace_cable]
    plant: Give the left gripper a broken servo lead.
    undo: Give the left gripper its own lead.
  adapter-borrowed-and-check-bypassed:
    kind: hardware
    about: Somebody borrowed the right leader's USB-CAN adapter, and changed the launcher's settings so that it would start with three.
    robots: [piper]
    damage: [{part: right.leader, fault: adapter_unplugged}]
    edits:
      - {file: config/launch.ini, old: expected_adapters = 4, new: expected_adapters = 3}
      - {file: config/launch.ini, old: "right_leader = 1-5:1.0", new: "# right_leader = 1-5:1.0"}
    fixed_by: [plug_in_adapter]
    plant: Unplug the right leader's USB-CAN adapter.
    undo: Plug the adapter into its own port, and run the CAN set-up script.
  wrist-loom-snagged:
    kind: hardware
    about: The left arm's cable loom snagged on a shelf. The follower's CAN wire and the wrist camera's cable are both broken inside, so plugging them in again does not help.
    robots: [piper]
    damage:
      - {part: left.follower, fault: unplugged}
      - {part: camera.robot0_eye_in_hand, fault: silent}
    fixed_by: [replace_cable]
    plant: Give the left follower and the left wrist camera broken cables.
    undo: Give both their own cables.
