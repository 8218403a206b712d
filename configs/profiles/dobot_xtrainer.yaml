# The profile template of the DOBOT X-Trainer. It names no address.
format_version: 1
about: {robot: dobot_xtrainer, title: DOBOT X-Trainer, driver: dobot_xtrainer, least_firmware: [3, 5, 7]}
pipeline: {rig_file: rig.yaml}
parts:
  left.follower: {label: left follower arm, link: ethernet, binding: arms.left.address}
  left.gripper: {label: left gripper, link: serial, binding: arms.left.gripper.port, settings: [arms.left.gripper.], answers_by_id: true}
  left.leader: {label: left leader arm, link: serial, binding: arms.left.leader.port, settings: [arms.left.leader.], answers_by_id: true}
  right.follower: {label: right follower arm, link: ethernet, binding: arms.right.address}
  right.gripper: {label: right gripper, link: serial, binding: arms.right.gripper.port, settings: [arms.right.gripper.], answers_by_id: true}
  right.leader: {label: right leader arm, link: serial, binding: arms.right.leader.port, settings: [arms.right.leader.], answers_by_id: true}
  camera.agentview: {label: top camera, link: usb, binding: cameras.agentview.serial, settings: [cameras.agentview.]}
  camera.robot0_eye_in_hand: {label: left wrist camera, link: usb, binding: cameras.robot0_eye_in_hand.serial, settings: [cameras.robot0_eye_in_hand.]}
  camera.robot1_eye_in_hand: {label: right wrist camera, link: usb, binding: cameras.robot1_eye_in_hand.serial, settings: [cameras.robot1_eye_in_hand.]}
actions:
  follower.release_estop: Twist the red emergency stop button to release it. Then, in DobotStudio Pro, clear the alarm and power both arms on.
  follower.clear_alarm: Remove the cause of the alarm of the {part}, and clear it in DobotStudio Pro.
  follower.set_mode: In DobotStudio Pro, switch the controller of the {part} to TCP/IP control.
  follower.update_firmware: In DobotStudio Pro, update the controller of the {part} to the latest version 3 firmware.
hazards:
  stop: Keep the emergency stop button within reach.
  leaders: Hold a leader before you free it with a short press of A, since it drops.
