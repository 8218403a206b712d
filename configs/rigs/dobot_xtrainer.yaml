# The DOBOT X-Trainer. It names no address: a rig file must.
robot: dobot_xtrainer
period_s: 0.03        # between commands
fingertip_m: 0.2      # from the flange
gripper_width_m: 0.095
servo_gain: 500
estop_alarms: [116, 165, 12288, 12289, 49153, 49154, 49155]
tower_light: true     # on outputs 1 to 3 of the left controller
button_sensor: false  # true for leaders of the sensor version

arms:
  left:
    address: null
    base_m: [0, 0, 0]
    base_yaw_deg: 90
    home_rad: [-1.5708, 0, -1.5708, 0, 1.5708, 1.5708]
    joint_limits_rad: [[-3.14, 0], [-1.57, 1.57], [-2.6, 0], [-0.78, 3.14], [0, 3.14], [-1.57, 4.71]]
    workspace_m: [[-0.45, 0.29], [-0.75, -0.16], [0.044, 1.0]]    # x, y and z of the fingertips, in this arm's own frame
    gripper: {port: null, baud: 1000000, id: 21, closed: 2048, open: 3055, torque_limit: 300}
    leader:
      port: null
      baud: 1000000
      ids: [1, 2, 4, 5, 6, 7]
      extra_id: 3
      signs: [1, 1, -1, -1, -1, 1]
      offsets_rad: null       # differ from unit to unit
      trigger_id: 8
      trigger_closed_deg: 199
      trigger_open_deg: 169
      position_register: 132  # the encoder; the vendor's software reads 140
  right:
    address: null
    base_m: [1.06, 0, 0]
    base_yaw_deg: -90
    home_rad: [1.5708, 0, 1.5708, 0, -1.5708, -1.5708]
    joint_limits_rad: [[0, 3.14], [-1.57, 1.57], [0, 2.6], [-3.14, 0.78], [-3.14, 0], [-4.71, 1.57]]
    workspace_m: [[-0.29, 0.45], [-0.75, -0.16], [0.08, 1.0]]
    gripper: {port: null, baud: 1000000, id: 22, closed: 2048, open: 3055, torque_limit: 300}
    leader:
      port: null
      baud: 1000000
      ids: [11, 12, 14, 15, 16, 17]
      extra_id: 13
      signs: [1, 1, -1, -1, -1, 1]
      offsets_rad: null
      trigger_id: 18
      trigger_closed_deg: 202
      trigger_open_deg: 171
      position_register: 132
