# What all rigs share. ROBOT.yaml adds to it, and your own rig file overrides the keys that it names.
format_version: 1
one_arm: false        # true: the rig has only the left arm
camera_feed: null     # a twin writes its own here
exemplars: [exemplars]    # the folders that `aspire teach` fills

limits:
  # Checked over the whole of a motion before it starts, as each arm's joint_limits_rad and workspace_m are.
  speed_rad_s: 0.8
  acceleration_rad_s2: 4.0
  contact_speed_rad_s: 0.25   # for a move with stop_on_contact
  arm_gap_m: 0.03             # between any parts of the two arms
  table_height_m: 0.0         # no part of an arm goes below this
  episode_ticks: 3000         # of 0.05 s
  nudge_m: 0.05               # the longest move of `aspire real mcp`

  # Checked before each command.
  lag_s: 0.15                 # a joint may trail its commands by this long,
  tracking_rad: 0.04          # and then by this much,
  contact_rad: 0.01           # or by this much in a move with stop_on_contact, which then ends without a fault
  feedback_age_s: 0.07
  late_s: 0.15                # a command that this computer sends later than this ends the motion
  leader_quiet_s: 2.0         # PiPER: how long no other sender must have been heard on a follower's bus

  # Checked at the end.
  arrival_rad: 0.01
  settle_s: 1.0

  # Teleoperation.
  teleop_speed_rad_s: 1.5
  teleop_acceleration_rad_s2: 5.0
  engage_gap_rad: 0.6         # a leader further than this from its follower is not followed
  engage_speed_rad_s: 0.25    # until the follower has caught up
  leader_jump_rad: 0.9        # from one reading to the next

# A camera without a serial is not used. `aspire real calibrate` finds each pose: agentview's in the base frame, and
# the others' in the frame of the left and the right tool.
cameras:
  agentview: &camera {serial: null, width: 640, height: 480, fps: 30, upside_down: false, pose: null}
  robot0_eye_in_hand: *camera
  robot1_eye_in_hand: *camera
