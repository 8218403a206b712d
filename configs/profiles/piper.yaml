# The profile template of two AgileX PiPERs with their leaders. It names no bus.
format_version: 1
about: {robot: piper, title: AgileX PiPER, driver: piper}
pipeline: {rig_file: rig.yaml}
parts:
  left.follower: {label: left follower arm, link: can, binding: arms.left.can}
  left.gripper: {label: left gripper}
  left.leader: {label: left leader arm, link: can, binding: arms.left.leader_can}
  right.follower: {label: right follower arm, link: can, binding: arms.right.can}
  right.gripper: {label: right gripper}
  right.leader: {label: right leader arm, link: can, binding: arms.right.leader_can}
  camera.agentview: {label: front camera, link: usb, binding: cameras.agentview.serial, settings: [cameras.agentview.]}
  camera.robot0_eye_in_hand: {label: left wrist camera, link: usb, binding: cameras.robot0_eye_in_hand.serial, settings: [cameras.robot0_eye_in_hand.]}
  camera.robot1_eye_in_hand: {label: right wrist camera, link: usb, binding: cameras.robot1_eye_in_hand.serial, settings: [cameras.robot1_eye_in_hand.]}
actions:
  follower.plug_in: Check the CAN wire between the {part} and its adapter, and push it home at both ends.
  leader.plug_in: Check the CAN wire of the {part}, and push it home at both ends.
  follower.plug_in_adapter: Plug the USB-CAN adapter of the {part} into its own USB port, and run your CAN set-up script.
  leader.plug_in_adapter: Plug the USB-CAN adapter of the {part} into its own USB port, and run your CAN set-up script.
  follower.bring_up: Run your CAN set-up script for the {part}. It needs root.
  leader.bring_up: Run your CAN set-up script for the {part}. It needs root.
  follower.release_estop: Support the {part}, since it falls, and then reset it.
  follower.clear_alarm: Support the {part}, since it falls. Remove the cause of its alarm, and reset it.
  follower.set_mode: Support the {part}, since it falls. End its teaching mode, and reset it.
  gripper.power_cycle: Support the arm of the {part}, since it falls, and switch it off and on again.
hazards:
  stop: This robot has no stop button, and falls when it loses power. Ctrl-C makes it hold.
