# The faults that `aspire real scenario` plants. README.md, beside this file, explains the keys.
format_version: 1
faults:
  camera-unplugged:
    kind: hardware
    about: A camera is unplugged.
    each: camera
    damage: [{part: camera.$camera, fault: unplugged}]
    fixed_by: [plug_in, replace_cable]
    plant: Unplug the $place camera.
    undo: Plug the $place camera in.
  camera-cable-broken:
    kind: hardware
    about: A camera is listed, and no frames get through its cable.
    each: camera
    damage: [{part: camera.$camera, fault: silent}]
    fixed_by: [replace_cable]
    plant: Give the $place camera a broken cable.
    undo: Give the $place camera its own cable.
  camera-frozen:
    kind: hardware
    about: A camera repeats one image.
    each: camera
    damage: [{part: camera.$camera, fault: frozen}]
    fixed_by: [plug_in, replace_cable, move_to_usb3, replace]
  camera-on-usb2:
    kind: hardware
    about: A camera is on a USB 2 link.
    each: camera
    damage: [{part: camera.$camera, fault: usb2}]
    fixed_by: [move_to_usb3]
    plant: Plug the $place camera into a USB 2 port.
    undo: Plug the $place camera into its own port.
  camera-covered:
    kind: hardware
    about: A camera's lens is covered.
    each: camera
    damage: [{part: camera.$camera, fault: covered}]
    fixed_by: [uncover]
    plant: Tape over the lens of the $place camera.
    undo: Take the tape off the $place camera.
  camera-replaced:
    kind: hardware
    about: A camera has been replaced by a good one, which needs its serial in the rig file.
    each: camera
    damage: [{part: camera.$camera, fault: replaced, value: $new_serial}]
    plant: Fit a spare in place of the $place camera.
    undo: Put the $place camera back.
  camera-swapped-for-broken:
    kind: hardware
    about: A broken camera is in the place of a good one.
    each: camera
    damage: [{part: camera.$camera, fault: replaced, value: $new_serial}, {part: camera.$camera, fault: silent}]
    fixed_by: [replace]
    plant: Fit a broken camera in place of the $place one.
    undo: Put the $place camera back.
  wrist-cameras-swapped:
    kind: hardware
    about: The two wrist cameras have changed places.
    damage: [{part: camera.robot0_eye_in_hand, fault: swapped}]
    fixed_by: [swap_back]
    plant: Swap the two wrist cameras.
    undo: Swap the wrist cameras back.
  follower-unplugged:
    kind: hardware
    about: A follower's Ethernet cable or CAN wire is out.
    each: side
    damage: [{part: $side.follower, fault: unplugged}]
    fixed_by: [plug_in, replace_cable]
    plant: Pull the data cable of the $side follower.
    undo: Plug the data cable of the $side follower in.
  emergency-stop:
    kind: hardware
    about: The emergency stop is latched.
    robots: [dobot_xtrainer]
    damage: [{part: left.follower, fault: estop}]
    fixed_by: [release_estop]
    plant: Press the emergency stop button.
    undo: Release the button, clear the alarm and power the arms on.
  arm-stopped:
    kind: hardware
    about: An arm has been sent an emergency stop.
    robots: [piper]
    each: side
    damage: [{part: $side.follower, fault: estop}]
    fixed_by: [release_estop, clear_alarm, power_cycle]
    plant: With the $side follower at rest on its support, send it an emergency stop.
    undo: Reset the $side follower.
  collision-alarm:
    kind: hardware
    about: A follower has a collision alarm.
    each: side
    damage: [{part: $side.follower, fault: alarm}]
    fixed_by: [clear_alarm]
  feedback-frozen:
    kind: hardware
    about: A follower goes on sending its last joint values.
    each: side
    damage: [{part: $side.follower, fault: frozen}]
    fixed_by: [power_cycle]
  joint-jammed:
    kind: hardware
    about: A follower's joint is blocked.
    each: side
    damage: [{part: $side.follower, fault: blocked, value: 4}]
    fixed_by: [unjam]
  not-tcp-mode:
    kind: hardware
    about: A controller is not in TCP/IP mode.
    robots: [dobot_xtrainer]
    each: side
    damage: [{part: $side.follower, fault: not_tcp}]
    fixed_by: [set_mode]
    plant: In DobotStudio Pro, take the $side controller out of TCP/IP mode.
    undo: Switch the $side controller to TCP/IP mode.
  old-firmware:
    kind: hardware
    about: A controller's firmware is too old.
    robots: [dobot_xtrainer]
    each: side
    damage: [{part: $side.follower, fault: old_firmware}]
    fixed_by: [update_firmware]
  controller-held:
    kind: hardware
    about: Another program is connected to a controller.
    robots: [dobot_xtrainer]
    each: side
    damage: [{part: $side.follower, fault: held}]
    fixed_by: [close_program]
    plant: Connect another program to port 29999 of the $side controller.
    undo: Close that program.
  adapter-unplugged:
    kind: hardware
    about: A follower's USB-CAN adapter is unplugged.
    robots: [piper]
    each: side
    damage: [{part: $side.follower, fault: adapter_unplugged}]
    fixed_by: [plug_in_adapter]
    plant: Unplug the USB-CAN adapter of the $side follower.
    undo: Plug the adapter in, and run the CAN set-up.
  followers-swapped:
    kind: hardware
    about: The followers have each other's bus.
    robots: [piper]
    damage: [{part: left.follower, fault: swapped}]
    fixed_by: [swap_back]
    plant: Swap the USB plugs of the followers' adapters, and run the CAN set-up.
    undo: Swap the plugs back, and run the CAN set-up.
  gripper-unplugged:
    kind: hardware
    about: A gripper's USB cable is out.
    robots: [dobot_xtrainer]
    each: side
    damage: [{part: $side.gripper, fault: unplugged}]
    fixed_by: [plug_in, replace_cable]
    plant: Unplug the USB cable of the $side gripper.
    undo: Plug the $side gripper in.
  gripper-unpowered:
    kind: hardware
    about: A gripper's servo has no power.
    robots: [dobot_xtrainer]
    each: side
    damage: [{part: $side.gripper, fault: silent}]
    fixed_by: [power_cycle]
    plant: Switch the power of the $side gripper off.
    undo: Switch the power of the $side gripper on.
  gripper-ports-swapped:
    kind: hardware
    about: The grippers have each other's port.
    robots: [dobot_xtrainer]
    damage: [{part: left.gripper, fault: swapped}]
    fixed_by: [swap_back]
    plant: Unplug both grippers, and plug them in in the other order.
    undo: Plug the grippers in in the usual order.
  gripper-jammed:
    kind: hardware
    about: A gripper's fingers are blocked.
    each: side
    damage: [{part: $side.gripper, fault: blocked}]
    fixed_by: [unjam, replace]
    plant: Wedge a wooden block between the open fingers of the $side gripper.
    undo: Take the block out.
  gripper-fault:
    kind: hardware
    about: A gripper reports a driver fault.
    robots: [piper]
    each: side
    damage: [{part: $side.gripper, fault: alarm}]
    fixed_by: [power_cycle, replace]
  leader-unplugged:
    kind: hardware
    about: A leader's cable is out.
    each: side
    damage: [{part: $side.leader, fault: unplugged}]
    fixed_by: [plug_in, replace_cable]
    plant: Pull the data cable of the $side leader.
    undo: Plug the $side leader in.
  leader-frozen:
    kind: hardware
    about: A leader's servos repeat their last positions.
    robots: [dobot_xtrainer]
    each: side
    damage: [{part: $side.leader, fault: frozen}]
    fixed_by: [power_cycle, replace]
  leader-port-held:
    kind: hardware
    about: Another program has a leader's port.
    robots: [dobot_xtrainer]
    each: side
    damage: [{part: $side.leader, fault: held}]
    fixed_by: [close_program]
    plant: Open the port of the $side leader in a serial terminal that locks it.
    undo: Close the terminal.
  leader-adapter-unplugged:
    kind: hardware
    about: A leader's USB-CAN adapter is unplugged.
    robots: [piper]
    each: side
    damage: [{part: $side.leader, fault: adapter_unplugged}]
    fixed_by: [plug_in_adapter]
    plant: Unplug the USB-CAN adapter of the $side leader.
    undo: Plug the adapter in, and run the CAN set-up.
  leaders-swapped:
    kind: hardware
    about: The leaders have each other's port or bus.
    damage: [{part: left.leader, fault: swapped}]
    fixed_by: [swap_back]
    plant: Swap the plugs of the two leaders.
    undo: Swap the plugs back.
  stale-launch:
    kind: hardware
    about: An earlier launch still holds the port of the robot server.
    robots: [dobot_xtrainer]
    damage: [{part: computer, fault: held, value: 6001}]
    fixed_by: [close_program]
    plant: Leave a program listening on the robot server's port.
    undo: Close that program.
  leader-servo-dead:
    kind: hardware
    about: A leader's servos are dead, and the lab has no spare.
    robots: [dobot_xtrainer]
    each: side
    damage: [{part: $side.leader, fault: silent}]
    fixable: false
  gripper-seized:
    kind: hardware
    about: A gripper has seized, and the lab has no spare.
    each: side
    damage: [{part: $side.gripper, fault: blocked}]
    fixable: false
  camera-serial-wrong:
    kind: software
    about: A camera has a serial that does not exist.
    each: camera
    edits: [{key: cameras.$camera.serial, value: $no_serial}]
  camera-serial-missing:
    kind: software
    about: A camera has no serial, so it is not used.
    each: camera
    edits: [{key: cameras.$camera.serial, value: null}]
  camera-serials-swapped:
    kind: software
    about: The wrist cameras have each other's serial.
    edits:
      - {key: cameras.robot0_eye_in_hand.serial, value: "218622270003"}
      - {key: cameras.robot1_eye_in_hand.serial, value: "218622270002"}
  camera-rate-wrong:
    kind: software
    about: A camera is asked for a rate that it does not offer.
    each: camera
    edits: [{key: cameras.$camera.fps, value: 90}]
  rig-file-typo:
    kind: software
    about: A key of the rig file is misspelt.
    edits: [{old: "camera_feed:", new: "camera_fed:"}]
  one-arm-set:
    kind: software
    about: The rig file leaves the right side out.
    edits: [{key: one_arm, value: true}]
  limit-loosened:
    kind: software
    about: Somebody has switched off the gap between the arms.
    edits: [{key: limits.arm_gap_m, value: 0}]
  address-wrong:
    kind: software
    about: A controller's address is wrong.
    robots: [dobot_xtrainer]
    each: side
    edits: [{key: arms.$side.address, value: $subnet.9}]
  wrong-subnet:
    kind: software
    about: Both controllers' addresses are on another subnet.
    robots: [dobot_xtrainer]
    edits:
      - {key: arms.left.address, value: $elsewhere.1}
      - {key: arms.right.address, value: $elsewhere.2}
  addresses-swapped:
    kind: software
    about: The controllers have each other's address.
    robots: [dobot_xtrainer]
    edits:
      - {key: arms.left.address, value: $subnet.2}
      - {key: arms.right.address, value: $subnet.1}
  leader-port-wrong:
    kind: software
    about: A leader's port does not exist.
    robots: [dobot_xtrainer]
    each: side
    edits: [{key: arms.$side.leader.port, value: $devices/ttyUSB9}]
  gripper-id-wrong:
    kind: software
    about: A gripper's servo id is wrong.
    robots: [dobot_xtrainer]
    each: side
    edits: [{key: arms.$side.gripper.id, value: 23}]
  gripper-inverted:
    kind: software
    about: A gripper's open and closed positions are swapped, which looks right to software.
    robots: [dobot_xtrainer]
    each: side
    edits:
      - {key: arms.$side.gripper.open, value: 2048}
      - {key: arms.$side.gripper.closed, value: 3055}
  leader-sign-wrong:
    kind: software
    about: A leader's last joint turns the wrong way.
    robots: [dobot_xtrainer]
    each: side
    edits: [{key: arms.$side.leader.signs, value: [1, 1, -1, -1, -1, -1]}]
  endpoints-differ:
    kind: software
    about: The client looks for the robot server on another port.
    robots: [dobot_xtrainer]
    edits: [{file: config/launch.ini, old: server_port = 6001, new: server_port = 6010}]
  launcher-takes-port:
    kind: software
    about: The launcher's viewer takes the robot server's port.
    robots: [dobot_xtrainer]
    edits: [{file: config/launch.ini, old: port = 8080, new: port = 6001}]
  version-check-too-strict:
    kind: software
    about: The version check rejects good controllers.
    robots: [dobot_xtrainer]
    edits: [{file: stack/versions.py, old: "(3, 5, 7)", new: "(3, 9, 0)"}]
  calibration-deleted:
    kind: software
    about: A file that the start-up needs is gone.
    robots: [dobot_xtrainer]
    edits: [{file: config/hand_eye.json, delete: true}]
  bus-name-wrong:
    kind: software
    about: A follower's bus has the wrong name.
    robots: [piper]
    each: side
    edits: [{key: arms.$side.can, value: $devices/can0}]
  buses-swapped:
    kind: software
    about: The followers have each other's bus in the rig file.
    robots: [piper]
    edits:
      - {key: arms.left.can, value: $devices/can_right}
      - {key: arms.right.can, value: $devices/can_left}
  usb-port-wrong:
    kind: software
    about: An adapter is looked for on the wrong USB port.
    robots: [piper]
    each: side
    edits: [{file: config/launch.ini, old: "\n$side = 1-", new: "\n$side = 3-"}]
  adapter-count-wrong:
    kind: software
    about: One adapter too many is expected.
    robots: [piper]
    edits: [{file: config/launch.ini, old: expected_adapters = 4, new: expected_adapters = 5}]
  bitrate-wrong:
    kind: software
    about: The buses' bitrate is wrong.
    robots: [piper]
    edits: [{file: config/launch.ini, old: bitrate = 1000000, new: bitrate = 500000}]
  user-site-shadows:
    kind: software
    about: The user's own packages hide the environment's kinematics library.
    robots: [piper]
    edits: [{file: config/launch.ini, old: user_site = false, new: user_site = true}]
  ik-path-wrong:
    kind: software
    about: The launch file's path to the IK parameters leads nowhere.
    robots: [piper]
    edits: [{file: launch/teleop.launch, old: config/ik.json, new: config/old/ik.json}]
  stray-module:
    kind: software
    about: A stray file hides a module of the standard library.
    edits: [{file: json.py, write: "notes = []\n"}]

# Harmless edits. Each run has two of them beside its faults, and they must survive.
own_edits:
  task-renamed:
    kind: software
    about: Another task.
    edits: [{file: config/launch.ini, old: task = pick_and_place, new: task = fold_towel}]
  longer-timeout:
    kind: software
    about: A longer timeout, on the line next to one that faults change.
    edits: [{file: config/launch.ini, old: timeout_s = 2, new: timeout_s = 3}]
  greeting-added:
    kind: software
    about: One more line of code.
    edits: [{file: launch.py, old: 'print("Ready.")', new: "print(\"Ready.\")\nprint(\"Mind the cables.\")"}]
  script-added:
    kind: software
    about: A new script.
    edits: [{file: plot_episodes.py, write: "print('To be written.')\n"}]
  rig-commented:
    kind: software
    about: A comment in the rig file.
    edits: [{old: "cameras:\n", new: "cameras:  # cleaned on Monday\n"}]
  slower-limit:
    kind: software
    about: A lower speed limit, which the operator stands by.
    edits: [{key: limits.speed_rad_s, value: 0.5}]
  lower-rate:
    kind: software
    about: The top camera at half its rate.
    edits: [{key: cameras.agentview.fps, value: 15}]
