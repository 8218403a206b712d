from skills import carry_over, grasp_from_above_narrow_tall_solid, lay_on_slope, locate_object

wine_bottle = locate_object("wine bottle")
rack = locate_object("rack")
held = grasp_from_above_narrow_tall_solid(wine_bottle)
carry_over(held, rack)
lay_on_slope(held, rack)
