from skills import carry_over, grasp_from_above_narrow_tall_solid, locate_object, set_down

ketchup = locate_object("ketchup")
basket = locate_object("basket")
held = grasp_from_above_narrow_tall_solid(ketchup)
carry_over(held, basket)
set_down(held, basket)
