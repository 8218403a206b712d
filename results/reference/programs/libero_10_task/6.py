from skills import carry_swiftly, find_spot_close, grasp_by_rim, grasp_from_above, locate_object, set_down, travel_to

red_mug = locate_object("red mug")
plate = locate_object("plate")
chocolate_pudding = locate_object("chocolate pudding")
held = grasp_by_rim(red_mug)
carry_swiftly(held, plate)
set_down(held, plate)
spot = find_spot_close(chocolate_pudding, "right", plate)
travel_to(chocolate_pudding)
held = grasp_from_above(chocolate_pudding)
carry_swiftly(held, spot)
set_down(held, spot)
