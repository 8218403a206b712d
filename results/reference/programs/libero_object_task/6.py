from skills import carry_over, grasp_from_above_narrow_tall_solid, locate_object, set_down

orange_juice = locate_object("orange juice")
basket = locate_object("basket")
held = grasp_from_above_narrow_tall_solid(orange_juice)
carry_over(held, basket)
set_down(held, basket)
