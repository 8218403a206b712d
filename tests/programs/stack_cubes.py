"""Stack the red cube on the green one. The same file runs on a Panda, a Nova 2 and a PiPER."""

from skills import carry_over, grasp_from_above, locate_object, set_down

item = locate_object("red cube")
target = locate_object("green cube")
held = grasp_from_above(item)
carry_over(held, target)
set_down(held, target)
