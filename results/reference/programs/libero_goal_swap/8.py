from skills import carry_over, grasp_by_rim, locate_object, set_down

bowl = locate_object("bowl")
plate = locate_object("plate")
held = grasp_by_rim(bowl)
carry_over(held, plate)
set_down(held, plate)
