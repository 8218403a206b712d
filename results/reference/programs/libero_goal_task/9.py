from skills import carry_over, grasp_from_above, locate_object, set_down

cream_cheese = locate_object("cream cheese")
rack = locate_object("rack")
held = grasp_from_above(cream_cheese)
carry_over(held, rack)
set_down(held, rack)
