from skills import carry_over, grasp_from_above_narrow_squat_solid_2, locate_object, set_down

tomato_sauce = locate_object("tomato sauce")
basket = locate_object("basket")
held = grasp_from_above_narrow_squat_solid_2(tomato_sauce)
carry_over(held, basket)
set_down(held, basket)
