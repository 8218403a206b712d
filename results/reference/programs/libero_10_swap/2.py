from skills import carry_swiftly, grasp_by_handle, locate_object, set_down, travel_to, turn_knob

stove_knob = locate_object("stove knob")
moka_pot = locate_object("moka pot")
stove_burner = locate_object("stove burner")
turn_knob(stove_knob, "on")
travel_to(moka_pot)
held = grasp_by_handle(moka_pot)
carry_swiftly(held, stove_burner)
set_down(held, stove_burner)
