from skills import carry_over, grasp_from_above_narrow_squat_solid_2, locate_object, set_down

alphabet_soup = locate_object("alphabet soup")
basket = locate_object("basket")
held = grasp_from_above_narrow_squat_solid_2(alphabet_soup)
carry_over(held, basket)
set_down(held, basket)
