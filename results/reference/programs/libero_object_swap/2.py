from skills import carry_over, grasp_from_above_narrow_tall_solid, locate_object, set_down

salad_dressing = locate_object("salad dressing")
basket = locate_object("basket")
held = grasp_from_above_narrow_tall_solid(salad_dressing)
carry_over(held, basket)
set_down(held, basket)
