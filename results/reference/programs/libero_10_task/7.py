from skills import (
    carry_swiftly,
    grasp_from_above,
    grasp_from_above_narrow_tall_solid,
    locate_object,
    set_down,
    share_space,
    travel_to,
)

ketchup = locate_object("ketchup")
basket = locate_object("basket")
cream_cheese_box = locate_object("cream cheese box")
spot = share_space(basket, 0, 2)
held = grasp_from_above_narrow_tall_solid(ketchup)
carry_swiftly(held, spot)
set_down(held, spot)
spot_2 = share_space(basket, 1, 2)
travel_to(cream_cheese_box)
held = grasp_from_above(cream_cheese_box)
carry_swiftly(held, spot_2)
set_down(held, spot_2)
