from skills import carry_over, grasp_by_rim, locate_object, set_down

item = locate_object("bowl")
target = locate_object("plate")
held = grasp_by_rim(item)
carry_over(held, target)
set_down(held, target)
result = get_robot_state()
