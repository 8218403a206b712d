from skills import carry_over, grasp_by_rim, locate_object, set_down

akita_black_bowl = locate_object("akita black bowl", "next to", ["cookies box"])
plate = locate_object("plate")
held = grasp_by_rim(akita_black_bowl, turn=tune(90, -180, 180))
carry_over(held, plate, clearance=tune(0.01, 0.005, 0.2))
set_down(held, plate)
