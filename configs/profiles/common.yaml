# What every profile starts from. A robot's template, and then your answers file, add to it in the same form.
# Each entry of each section is one fact. In an answers file, `null` takes one away.
format_version: 1
mutability:           # of the rig file's settings; any other is `fixed`
  "*.address": instance
  "*.port": instance
  "*.baud": instance
  "*.gripper.id": instance
  "*.can": instance
  "*.leader_can": instance
  "*.serial": instance
  "cameras.*.width": tunable
  "cameras.*.height": tunable
  "cameras.*.fps": tunable
  "exemplars": tunable
  "tower_light": tunable
actions:              # KIND.ACTION, where the kind `any` stands for every part
  any.plug_in: Unplug the cable of the {part} at both ends, and plug it in again firmly.
  any.replace_cable: Replace the cable of the {part}.
  any.close_program: Close the other program that is using the {part}.
  any.swap_back: The {part} and its partner on the other side have changed places. Swap them back, or their plugs.
  follower.power_cycle: Support the {part}, switch it off, and switch it on again.
  follower.unjam: Stop all motion, and take away whatever blocks the {part}.
  gripper.power_cycle: Switch the power of the {part} off and on again.
  gripper.unjam: Take away whatever blocks the fingers of the {part}.
  gripper.replace: Replace the {part} with one that works.
  leader.power_cycle: Hold the {part}, and switch its power off and on again.
  leader.bring_near: Bring the {part} into about the same pose as its follower.
  leader.replace: Replace the {part} with one that works.
  camera.move_to_usb3: Plug the {part} briskly into a USB 3 port of the computer itself.
  camera.uncover: Take away whatever covers the lens of the {part}, and switch the lights on.
  camera.replace: Replace the {part} with one that works.
  computer.close_program: Close the other program that holds the port named above, such as an earlier launch.
  computer.grant_access: The step above needs root, or rights to a device. Do it yourself, in another terminal.
  computer.install_package: Install the package named above, in another terminal.
signatures:           # what a line of a failed command's output means
  port_taken: {pattern: "Address already in use", cause: port_taken}
  needs_root: {pattern: "Permission denied|Operation not permitted|no new privileges", cause: needs_root}
  missing_package: {pattern: "ModuleNotFoundError|command not found", cause: missing_package}
validation: {travel_rad: 0.1, gap_rad: 0.03, gripper_travel: 0.4, gripper_gap: 0.12, frames: 5, patience_s: 60}
