# Ten faults, written by a model that had not seen the debugger or its playbooks.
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
