from skills import carry_over, grasp_from_above, locate_object, set_down

cream_cheese = locate_object("cream cheese")
basket = locate_object("basket")
held = grasp_from_above(cream_cheese)
carry_over(held, basket)
set_down(held, basket)
