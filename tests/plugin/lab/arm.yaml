one_arm: true
period_s: 0.02
fingertip_m: 0.14
gripper_width_m: 0.08
limits: {speed_rad_s: 0.5}
arms:
  left:
    port: null
    base_m: [0, 0, 0]
    base_yaw_deg: 0
    home_rad: [0, 0, 0, 0, 1.57, 0]
    joint_limits_rad: [[-3, 3], [-2, 2], [-2, 2], [-3, 3], [-2, 2], [-3, 3]]
    workspace_m: [[0.1, 0.6], [-0.4, 0.4], [0.01, 0.6]]
