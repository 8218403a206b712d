from skills import carry_over, grasp_by_rim, locate_object, set_down

bowl = locate_object("bowl")
cabinet = locate_object("cabinet")
held = grasp_by_rim(bowl)
carry_over(held, cabinet)
set_down(held, cabinet)
