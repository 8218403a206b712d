from skills import carry_over, grasp_by_rim, locate_object, set_down

akita_black_bowl = locate_object("akita black bowl", "in", ["top drawer"])
plate = locate_object("plate")
held = grasp_by_rim(akita_black_bowl)
carry_over(held, plate)
set_down(held, plate)
