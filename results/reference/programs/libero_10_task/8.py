from skills import carry_over, grasp_by_handle, locate_object, set_down

left_moka_pot = locate_object("moka pot", "left", rank=1)
stove_burner = locate_object("stove burner")
held = grasp_by_handle(left_moka_pot)
carry_over(held, stove_burner)
set_down(held, stove_burner)
