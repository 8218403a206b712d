from skills import carry_over, grasp_from_above, locate_object, set_down

cream_cheese = locate_object("cream cheese")
bowl = locate_object("bowl")
held = grasp_from_above(cream_cheese)
carry_over(held, bowl)
set_down(held, bowl)
