# What `aspire real debug` does about each finding, with no model. Findings are worked on in the order of the first
# playbook that fits them, and each gets the steps of all that fit. A key that is left out matches anything.
#
#   retry        Validate again.
#   confirm      Ask whether a setting was changed on purpose. If not, put back the profile's value.
#   rebind       Point the rig file at the place where the part does answer. A new camera's label is read first.
#   restore      Put back one of the part's own settings, as a guess.
#   revert       Put back one difference from the known-good workspace that the output speaks of, as a guess.
#   revert_any   The same for any difference.
#   ask ACTION   Give the operator the profile's instruction of that name, if the part has one.
#
# A guess stays only if the finding is seen to depend on it.
format_version: 1
playbooks:
  unreadable-settings: {kinds: [settings], causes: [invalid], steps: [revert, revert_any]}
  changed-setting: {kinds: [settings], causes: [changed], steps: [confirm]}
  busy-computer: {by: [live], causes: [late, silent, unreachable], steps: [retry]}

  emergency-stop: {causes: [emergency_stop], steps: [ask release_estop]}
  held-by-another-program: {causes: [busy], steps: [ask close_program]}
  no-power: {kinds: [follower], causes: [unpowered, disabled], steps: [ask power_cycle]}
  alarm: {kinds: [follower], causes: [alarm], steps: [ask clear_alarm, ask power_cycle]}
  servo-alarm: {causes: [alarm], steps: [ask power_cycle, ask replace]}
  wrong-mode: {causes: [wrong_mode], steps: [ask set_mode, ask power_cycle]}
  old-firmware: {causes: [old_firmware], steps: [ask update_firmware]}
  leader-on-the-bus: {causes: [leader_talking], steps: [ask close_program]}
  sides-swapped: {causes: [swapped], steps: [ask swap_back]}

  can-adapter-gone: {links: [can], causes: [absent, unset], steps: [rebind, restore, ask plug_in_adapter, ask bring_up]}
  not-there: {causes: [absent, unset, unreachable], steps: [rebind, restore, ask plug_in, ask replace_cable, ask power_cycle]}
  can-wire-silent: {links: [can], causes: [silent, still], steps: [rebind, restore, ask plug_in, ask power_cycle, ask replace_cable]}
  ethernet-silent: {links: [ethernet], causes: [silent], steps: [rebind, ask plug_in, ask power_cycle]}
  servo-silent: {links: [serial], causes: [silent, corrupt, still], steps: [rebind, restore, ask power_cycle, ask replace_cable, ask replace]}
  another-device: {causes: [wrong_device], steps: [rebind, restore, retry, ask swap_back]}

  camera-on-usb2: {causes: [slow_link], steps: [ask move_to_usb3, ask replace_cable]}
  camera-mode: {causes: [no_such_stream], steps: [restore]}
  camera-silent: {kinds: [camera], causes: [silent], steps: [ask replace_cable, ask plug_in, ask replace]}
  strange-camera-silent: {causes: [silent_stranger], steps: [ask replace, ask replace_cable]}
  camera-frozen: {kinds: [camera], causes: [frozen], steps: [ask plug_in, ask replace_cable, ask replace]}
  camera-dark: {causes: [dark], steps: [ask uncover]}

  stale-values: {causes: [frozen], steps: [ask power_cycle, ask plug_in]}
  leader-far: {causes: [far], steps: [ask bring_near]}
  leader-not-moved: {causes: [still, partly_still, leader_jump], steps: [retry, ask power_cycle]}
  jammed: {causes: [not_following, not_arrived], steps: [ask unjam, restore, ask power_cycle]}
  silent-part: {causes: [silent], steps: [ask plug_in, ask power_cycle]}

  port-taken: {causes: [port_taken], steps: [revert, ask close_program]}
  needs-root: {causes: [needs_root, refused], steps: [revert, ask grant_access]}
  missing-package: {causes: [missing_package], steps: [revert, revert_any, ask install_package]}
  command-fails: {kinds: [check, pipeline], steps: [revert, revert_any]}
