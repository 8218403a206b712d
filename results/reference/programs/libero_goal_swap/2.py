from skills import carry_over, grasp_from_above_narrow_tall_solid, locate_object, set_down

wine_bottle = locate_object("wine bottle")
cabinet = locate_object("cabinet")
held = grasp_from_above_narrow_tall_solid(wine_bottle)
carry_over(held, cabinet)
set_down(held, cabinet)
