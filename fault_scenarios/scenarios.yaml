# The twelve scenarios of the SPINE paper. The seed chooses a side that is not named, and the made-up values.
format_version: 1
scenarios:
  D-SW1: {robot: dobot_xtrainer, faults: [endpoints-differ, launcher-takes-port]}
  D-SW2: {robot: dobot_xtrainer, faults: [version-check-too-strict, camera-serial-wrong]}
  D-HW1: {robot: dobot_xtrainer, faults: [emergency-stop]}
  D-HW2: {robot: dobot_xtrainer, faults: [camera-unplugged@right, camera-cable-broken@left]}
  D-HW3: {robot: dobot_xtrainer, faults: [leader-unplugged, follower-unplugged]}
  D-HY1: {robot: dobot_xtrainer, faults: [camera-swapped-for-broken@right, camera-serial-wrong@right]}
  D-HY2: {robot: dobot_xtrainer, faults: [follower-unplugged, wrong-subnet]}
  P-SW1:
    robot: piper
    faults: [usb-port-wrong@left, user-site-shadows]
    analogue: A start-up script stands in for the CAN set-up and the ROS launch, and a small module for Pinocchio.
  P-SW2:
    robot: piper
    faults: [camera-serial-wrong@left, ik-path-wrong]
    analogue: The launch file is read by a start-up script, and not by ROS. The serial is in the rig file.
  P-HW1: {robot: piper, faults: [follower-unplugged@left, camera-unplugged@left]}
  P-HY1:
    robot: piper
    faults: [camera-unplugged@left, camera-serial-wrong@left]
    analogue: The serial is in the rig file, and not in a ROS launch file.
  P-HY2:
    robot: piper
    faults: [adapter-unplugged@left, adapter-count-wrong]
    analogue: A start-up script stands in for the CAN set-up. The leaders have adapters too, so 4 is raised to 5.
