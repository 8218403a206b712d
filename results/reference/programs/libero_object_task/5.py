from skills import carry_over, grasp_from_above_narrow_tall_solid, locate_object, set_down

bbq_sauce = locate_object("bbq sauce")
basket = locate_object("basket")
held = grasp_from_above_narrow_tall_solid(bbq_sauce)
carry_over(held, basket)
set_down(held, basket)
