from skills import (
    carry_swiftly,
    grasp_between_neighbours,
    grasp_from_above_narrow_squat_solid_2,
    locate_object,
    scan_with_wrist,
    set_down,
    share_space,
)

alphabet_soup = locate_object("alphabet soup")
basket = locate_object("basket")
cream_cheese_box = locate_object("cream cheese box")
scene = scan_with_wrist()
spot = share_space(basket, 0, 2)
held = grasp_from_above_narrow_squat_solid_2(alphabet_soup)
carry_swiftly(held, spot)
set_down(held, spot)
spot_2 = share_space(basket, 1, 2)
held = grasp_between_neighbours(cream_cheese_box, scene)
carry_swiftly(held, spot_2)
set_down(held, spot_2)
