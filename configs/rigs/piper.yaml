# Two AgileX PiPERs, side by side. It names no bus: a rig file must.
robot: piper
period_s: 0.01        # between commands
fingertip_m: 0.135    # from the flange
gripper_width_m: 0.07
gripper_effort_nm: 1.0
can_interface: socketcan  # python-can's name; slcan for a serial adapter
fast_follow: false    # true turns the arm's own smoothing and speed limit off
early_firmware: false # true before S-V1.6-3, where the zeros of J2 and J3 lie 2 degrees away

arms:
  left:
    can: null         # such as can_left
    leader_can: null  # null: the leader shares the follower's bus, and the computer only listens to teleoperation
    base_m: [0, 0, 0]
    base_yaw_deg: 0
    home_rad: &home [0, 0.75, -0.6, 0, 0.95, 0]
    joint_limits_rad: &joints [[-2.6179, 2.6179], [0, 3.14], [-2.697, 0], [-1.745, 1.745], [-1.22, 1.22], [-2.0944, 2.0944]]
    workspace_m: [[0.05, 0.65], [-0.5, 0.35], [0.002, 0.6]]   # x, y and z of the fingertips, in this arm's own frame
  right:
    can: null
    leader_can: null
    base_m: [0, -0.6, 0]
    base_yaw_deg: 0
    home_rad: *home
    joint_limits_rad: *joints
    workspace_m: [[0.05, 0.65], [-0.35, 0.5], [0.002, 0.6]]
