from skills import carry_over, find_objects, grasp_by_rim, locate_object, set_down

# A bowl in the open drawer can be nearer the cabinet's centre, so go by height.
bowl = max(find_objects("akita black bowl"), key=lambda bowl: bowl["top"])
plate = locate_object("plate")
held = grasp_by_rim(bowl)
carry_over(held, plate)
set_down(held, plate)
