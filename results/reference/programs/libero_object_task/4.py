from skills import carry_over, grasp_from_above_narrow_tall_solid, locate_object, set_down

milk = locate_object("milk")
basket = locate_object("basket")
held = grasp_from_above_narrow_tall_solid(milk)
carry_over(held, basket)
set_down(held, basket)
