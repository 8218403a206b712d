from skills import grasp_from_above, lift_up, locate_object

lift_up(grasp_from_above(locate_object("red cube")))
