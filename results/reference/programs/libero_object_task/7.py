from skills import carry_over, grasp_from_above, locate_object, set_down

butter = locate_object("butter")
basket = locate_object("basket")
held = grasp_from_above(butter)
carry_over(held, basket)
set_down(held, basket)
