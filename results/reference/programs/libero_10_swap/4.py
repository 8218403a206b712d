from skills import carry_swiftly, grasp_by_rim, locate_object, set_down, travel_to

white_mug = locate_object("white mug")
left_plate = locate_object("plate", "left")
yellow_and_white_mug = locate_object("yellow and white mug")
right_plate = locate_object("plate", "right")
held = grasp_by_rim(white_mug)
carry_swiftly(held, left_plate)
set_down(held, left_plate)
travel_to(yellow_and_white_mug)
held = grasp_by_rim(yellow_and_white_mug)
carry_swiftly(held, right_plate)
set_down(held, right_plate)
