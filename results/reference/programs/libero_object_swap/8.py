from skills import carry_over, grasp_from_above, locate_object, set_down

chocolate_pudding = locate_object("chocolate pudding")
basket = locate_object("basket")
held = grasp_from_above(chocolate_pudding)
carry_over(held, basket)
set_down(held, basket)
