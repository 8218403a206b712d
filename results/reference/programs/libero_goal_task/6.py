from skills import carry_over, grasp_from_above_narrow_tall_solid, locate_object, set_down

wine_bottle = locate_object("wine bottle")
bowl = locate_object("bowl")
held = grasp_from_above_narrow_tall_solid(wine_bottle)
carry_over(held, bowl)
set_down(held, bowl)
