from skills import carry_over, grasp_by_rim, locate_object, set_down

plate = locate_object("plate")
stove_burner = locate_object("stove burner")
held = grasp_by_rim(plate)
carry_over(held, stove_burner, clearance=tune(0.08, 0.005, 0.2))
set_down(held, stove_burner)
